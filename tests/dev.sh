# shellcheck shell=bash disable=SC2154
# `./dev check` and `./dev fuzz`, which source this. Each check is a preset with a folder in build/.

library_packages=(cmake g++ glslc libhwy-dev libvulkan-dev mesa-vulkan-drivers ninja-build)
sanitize_packages=("clang-$llvm" "libclang-rt-$llvm-dev" "llvm-$llvm")
fuzzers=(Assembler MovieReader ProresDecoder ProresEncoder PyrowaveDecoder PyrowaveEncoder Verifier)

# build_apart PRESET [TARGET...]
build_apart() { build=$root/build/$1 build "$@"; }

# run_ctest FOLDER [OPTION...]
run_ctest() {
  ctest --test-dir "$root/build/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}

check_sanitize() {
  install "${build_packages[@]}" "${test_packages[@]}" "${sanitize_packages[@]}"
  build_apart sanitize
  export UBSAN_OPTIONS=print_stacktrace=1
  # The property tests cover emulated vectors and equal bytes in a fraction of the time.
  run_ctest sanitize -E 'Vulkan|LongRun|ExportedSymbols|EMU128|SameBytesWhatever|EncoderBytes'
  # The driver keeps memory to the end, and validation is the plain build's job.
  ASAN_OPTIONS=detect_leaks=0 run_ctest sanitize -R Vulkan -E 'LongRun|Narrow|Bounds'
}

# The driver's own threads are not instrumented, so Vulkan is left out.
check_races() {
  install "${build_packages[@]}" "${test_packages[@]}"
  install_toolchain
  build_apart races kiln_library_tests
  run_ctest races -R 'Context|ManyThreads|Properties|Golden|BestEffort|EncoderBytes' -E Vulkan
}

# The host's own headers must stay out of a cross build, so these two get a folder to themselves.
prepare_cross_build() {
  install "${library_packages[@]}" googletest "$@"
  mkdir -p "$root/build/portable-headers"
  ln -sfn /usr/include/{hwy,vk_video,vulkan} "$root/build/portable-headers/"
}

# The command runs another system's kiln_fingerprint.
expect_same_bytes() {
  install "${build_packages[@]}" "${test_packages[@]}"
  build test kiln_fingerprint
  "$build/kiln_fingerprint" >"$build/fingerprint.txt"
  "$@" | diff --strip-trailing-cr "$build/fingerprint.txt" -
  echo "Its encoders gave this machine's bytes in all $(wc -l <"$build/fingerprint.txt") frames"
}

check_aarch64_bytes() {
  prepare_cross_build g++-aarch64-linux-gnu qemu-user
  build_apart aarch64 kiln_fingerprint
  expect_same_bytes qemu-aarch64 -L /usr/aarch64-linux-gnu "$root/build/aarch64/kiln_fingerprint"
}

check_aarch64() {
  check_aarch64_bytes
  build_apart aarch64
  run_ctest aarch64 -E Vulkan
}

check_windows_bytes() {
  prepare_cross_build g++-mingw-w64-x86-64-posix wine wine64 xauth xvfb
  export WINEDEBUG=-all WINEPREFIX=$root/build/wine WINEDLLOVERRIDES='mscoree,mshtml='
  wineboot --init
  build_apart windows kiln_fingerprint
  expect_same_bytes wine "$root/build/windows/kiln_fingerprint.exe"
}

check_windows() {
  check_windows_bytes
  build_apart windows
  # Wine has Vulkan only with a display, and starts too slowly for a process a test.
  xvfb-run --auto-servernum wine "$root/build/windows/kiln_library_tests.exe" --gtest_brief=1
}

# `./dev test` uses Debian's FFmpeg. This builds the tool against conda-forge's, in each version that
# KILN_FFMPEG names, and has that version's programs make the inputs and judge the outputs.
check_ffmpeg() {
  install "${build_packages[@]}" "${test_packages[@]}"
  build test
  local version
  for version in ${KILN_FFMPEG:-9}; do
    local folder=$root/build/ffmpeg-$version
    [[ -x $folder/conda/bin/ffmpeg ]] || conda_create "$folder/conda" "ffmpeg=$version.*=gpl*"
    # Its filters need a newer C++ runtime than the linker's, and bring their own.
    PKG_CONFIG_PATH=$folder/conda/lib/pkgconfig cmake -S "$root" --preset release -B "$folder" \
      -DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined --log-level=WARNING >/dev/null
    ninja -C "$folder" framekiln_tool >&2
    mkdir -p "$folder/bin"
    ln -sf ../framekiln ../conda/bin/{ffmpeg,ffprobe} "$folder/bin/"
    KILN_TEST_PATH=$folder/bin run_ctest release -L tool -E 'Package|Past4GiB'
  done
}

check_long() {
  install "${build_packages[@]}" "${test_packages[@]}"
  build test kiln_allocation_tests
  run_ctest release -R LongRun
}

run_check() {
  (($# > 0)) || set -- sanitize races aarch64 windows ffmpeg long
  local check
  for check in "$@"; do
    declare -F "check_$check" >/dev/null || usage
    echo "== $check" >&2
    "check_$check"
  done
}

# Inputs gather in build/sanitize/corpus, and one that fails is left beside that.
run_fuzz() {
  local seconds=${1:-10} folder=$root/build/sanitize
  (($# > 1)) && fuzzers=("${@:2}")
  install "${build_packages[@]}" "${test_packages[@]}" "${sanitize_packages[@]}"
  build_apart sanitize write_seeds "${fuzzers[@]/#/fuzz_}"
  cd "$folder" || exit
  ./write_seeds corpus
  # shellcheck disable=SC2016
  printf '%s\n' "${fuzzers[@]}" | UBSAN_OPTIONS=print_stacktrace=1 xargs -P "$(nproc)" -n 1 sh -c '
    if "./fuzz_$1" "corpus/$1" -max_total_time="$0" -max_len=8192 -timeout=60 \
      -artifact_prefix="$1-" ${CI:+-seed=1} 2>"$1.log"
    then echo "$1: $(tail -n 1 "$1.log")"
    else tail -n 60 "$1.log"; exit 1
    fi' "$seconds"
}
