# shellcheck shell=bash disable=SC2154
# `./dev web`, which sources this.

web_packages=(cmake glslc ninja-build)

# Emscripten and Node come from conda-forge, since Debian's are too old, and go into build/.
install_toolchain() {
  local prefix=$root/build/toolchain
  if ! cmp -s "$root/web/toolchain.yml" "$prefix/toolchain.yml"; then
    conda_create "$prefix" -f "$root/web/toolchain.yml"
    cp "$root/web/toolchain.yml" "$prefix"
  fi
}

use_web_toolchain() {
  install_toolchain
  export CONDA_PREFIX=$root/build/toolchain
  export PATH=$CONDA_PREFIX/bin:$PATH EM_BINARYEN_ROOT=$root/web/node_modules/binaryen
  export npm_config_loglevel=error
  [[ $root/web/node_modules/.package-lock.json -nt $root/web/package-lock.json ]] ||
    npm ci --prefix "$root/web" --ignore-scripts >&2
}

run_web() {
  local task=${1:-serve}
  [[ $task =~ ^(serve|build|lint|test|bench|chart)$ ]] || usage
  if [[ $task == test ]]; then
    # The tests compare with the native tool.
    install "${build_packages[@]}" chromium ffmpeg
    build release framekiln_tool
  fi
  install "${web_packages[@]}"
  use_web_toolchain
  emcmake cmake -S "$root" --preset web --log-level=WARNING >/dev/null
  ninja -C "$root/build/web" >&2
  npm run --prefix "$root/web" --silent build >&2
  case $task in
    build) ;;
    bench) node "$root/web/scripts/bench.ts" "${@:2}" ;;
    *) npm run --prefix "$root/web" --silent "$task" -- "${@:2}" ;;
  esac
}
