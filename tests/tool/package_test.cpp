// The installed tree and the ways that other projects use it.

#include "tool/shell.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class Package : public ShellTest {
 protected:
  void SetUp() override {
    ShellTest::SetUp();
    MakeVideo("in.y4m");
    Must(
        "framekiln encode in.y4m -o in.pwv1 && framekiln decode in.pwv1 -o expected.yuv "
        "--pixel-format rgba");
  }

  // Moved afterwards, so that nothing can rely on the prefix.
  static void Install() {
    Must(
        "cmake --install $TOOLS --prefix $PWD/first && mv first 'a prefix' && ln -s 'a prefix' "
        "usr");
  }

  static void ExpectDecodes(const std::string& program) {
    EXPECT_THAT(Sh(program + " in.pwv1 | cmp - expected.yuv"), Exits(0));
  }
};

TEST_F(Package, TheToolAndThePluginRunFromAnyPrefix) {
  Install();
  EXPECT_THAT(Must("ldd usr/bin/framekiln usr/lib*/gstreamer-1.0/*.so | grep libframekiln"),
              testing::Not(HasSubstr(KILN_TOOLS_DIR)));
  Must("usr/bin/framekiln encode in.y4m -o out.mov && usr/bin/framekiln verify --strict out.mov");
  EXPECT_THAT(Must("GST_REGISTRY=$PWD/registry GST_PLUGIN_PATH=$(echo usr/lib*/gstreamer-1.0) "
                   "gst-inspect-1.0 framekiln"),
              HasSubstr("4 elements"));
}

TEST_F(Package, HasAManualPageAndCompletions) {
  Install();
  const std::string page = Must("groff -man -Tascii -P-cbou -ww usr/share/man/man1/framekiln.1");
  EXPECT_THAT(page, testing::AllOf(HasSubstr("--profile proxy|lt|standard"),
                                   testing::Not(HasSubstr("warning"))));
  const std::string complete =
      ". usr/share/bash-completion/completions/framekiln; try() { COMP_WORDS=(framekiln \"$@\"); "
      "COMP_CWORD=$#; _framekiln framekiln \"${!#}\" \"${COMP_WORDS[$# - 1]}\"; echo "
      "${COMPREPLY[*]}; }; try ";
  EXPECT_EQ(Must(complete + "en"), "encode\n");
  EXPECT_EQ(Must(complete + "encode a --prof"), "--profile\n");
  EXPECT_EQ(Must(complete + "encode a --profile 4"), "4444 4444xq\n");
  EXPECT_EQ(Must("zsh -n usr/share/zsh/vendor-completions/_framekiln"), "");
  EXPECT_THAT(Must("HOME=$PWD fish -c 'source usr/share/fish/vendor_completions.d/framekiln.fish; "
                   "complete -C \"framekiln decode --size \"'"),
              HasSubstr("quarter"));
}

TEST_F(Package, ExportsOnlyTheApiAndEachHeaderIsStrictC99) {
  Install();
  EXPECT_EQ(Must("nm -D --defined-only usr/lib*/libframekiln.so.0 | awk '$3 !~ /^kiln_/'"), "");
  EXPECT_EQ(Must("readelf -sW usr/lib*/libframekiln.a | awk '$5 == \"GLOBAL\" && $6 == \"DEFAULT\" "
                 "&& $7 != \"UND\" && $8 !~ /^kiln_/'"),
            "");
  EXPECT_EQ(Must("for header in usr/include/framekiln/*.h; do cc -std=c99 -pedantic-errors -Wall "
                 "-Wextra -fsyntax-only -I usr/include $header; done"),
            "");
}

TEST_F(Package, PkgConfigFindsBothLibraries) {
  Install();
  const std::string build =
      "export PKG_CONFIG_PATH=$(echo $PWD/usr/lib*/pkgconfig); cc $SOURCE/examples/decode_file.c ";
  Must(build + "$(pkg-config --cflags --libs framekiln) -o shared");
  ExpectDecodes("LD_LIBRARY_PATH=$(echo usr/lib*) ./shared");
  Must("rm usr/lib*/libframekiln.so*; " + build +
       "$(pkg-config --static --cflags --libs framekiln) -o static");
  ExpectDecodes("./static");
}

TEST_F(Package, FindPackageFindsBothLibraries) {
  Install();
  Must(
      "cmake -G Ninja -S $SOURCE/tests/package -B build -DCMAKE_PREFIX_PATH=$PWD/usr && cmake "
      "--build build");
  ExpectDecodes("build/with_framekiln");
  ExpectDecodes("build/with_framekiln_static");
}

TEST_F(Package, FetchContentBuildsTheLibraryAloneWithoutVulkan) {
  Must(
      "mkdir origin && cp -r $SOURCE/{CMakeLists.txt,cmake,include,src} origin && cd origin && git "
      "init -qb main && git add . && git -c user.name=test -c user.email=test commit -qm copy");
  Must(
      "cmake -G Ninja -S $SOURCE/tests/package -B build -DKILN_REPOSITORY=file://$PWD/origin "
      "-DCMAKE_BUILD_TYPE=Debug && cmake --build build");
  EXPECT_EQ(
      Must("grep -ciE '^(KILN_GLSLC|KILN_VULKAN_INCLUDE_DIR|FFMPEG)' build/CMakeCache.txt || true"),
      "0\n");
  ExpectDecodes("build/with_framekiln");
  ExpectDecodes("build/with_framekiln_static");

  // Nothing is inlined in this build, which must not change a byte.
  Must("cp $TOOLS/framekiln build/_deps/framekiln-build/");
  for (const std::string job :
       {"--format pwv1", "--format icpf", "--format icpf --effort best | $tool decode - -qo -"}) {
    const std::string digest = "$tool encode in.y4m -qo - " + job + " | cksum";
    EXPECT_EQ(Must("tool=build/_deps/framekiln-build/framekiln; " + digest),
              Must("tool=framekiln; " + digest));
  }
}

TEST_F(Package, CpackMakesADebThatRuns) {
  Must("cpack --config $TOOLS/CPackConfig.cmake -B . && dpkg -x framekiln_*.deb root");
  EXPECT_THAT(Must("dpkg -f framekiln_*.deb Depends"),
              testing::AllOf(HasSubstr("libavformat"), HasSubstr("libhwy")));
  Must("root/usr/bin/framekiln encode in.y4m -o out.mov");
  EXPECT_EQ(Info("out.mov")["frames"], 5);
}

}  // namespace
}  // namespace kiln::test
