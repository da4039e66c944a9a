// A small file cannot make the tool take much memory, whatever it claims.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using namespace std::string_literals;

class ToolLimits : public FootageTest {
 protected:
  static Outcome Capped(const std::string& arguments) {
#ifdef __SANITIZE_ADDRESS__
    return Sh("framekiln " + arguments);  // The sanitizer reserves terabytes.
#else
    return Sh("ulimit -v 2097152; framekiln " + arguments);
#endif
  }

  static void ExpectRefused(const std::string& path, const std::string& message) {
    for (const std::string command :
         {"encode --threads 2 --device cpu -o out.mov",
          "decode --threads 2 --device cpu -o out.y4m", "info", "verify"}) {
      EXPECT_THAT(Capped(command + " " + path), Exits(1, message)) << command << " " << path;
    }
  }
};

TEST_F(ToolLimits, HugePicturesOfOurCodecsAreRefused) {
  MakeVideo("in.y4m");
  Must("for kind in pwv1 icpf mov; do framekiln encode in.y4m --device cpu -o in.$kind; done");
  Patch("in.pwv1", "huge.pwv1", "PWV1", 4, "\xFF\xFF\xFF\x0F");
  ExpectRefused("huge.pwv1", "16384x16384 picture is over the limit of 67108864 pixels");
  for (const std::string kind : {"icpf", "mov"}) {
    Patch("in." + kind, "huge." + kind, "icpf", 12, "\xF0\0\xF0\0"s);
    ExpectRefused("huge." + kind, "61440x61440 picture is over the limit of 16384 pixels a side");
  }
  Patch("in.mov", "track.mov", "apch", 28, "\x3E\x80\x3E\x80");
  ExpectRefused("track.mov", "16000x16000 picture is over the limit of 67108864 pixels");
}

TEST_F(ToolLimits, HugePicturesOfOtherFormatsAreRefused) {
  Ffmpeg(Pictures() + "-frames:v 1 in.png -frames:v 1 in.qoi");
  // FFmpeg has a limit of its own between these two.
  for (const auto& [side, bytes] : {std::pair{"16000"s, "\x3E\x80"s}, {"60000", "\xEA\x60"}}) {
    Must("printf 'YUV4MPEG2 W" + side + " H" + side + " F25:1\\nFRAME\\nabc' > huge.y4m");
    const std::string size = "\0\0"s + bytes + "\0\0"s + bytes;
    Patch("in.png", "huge1.png", "IHDR", 4, size);
    Patch("in.qoi", "huge.qoi", "qoif", 4, size);
    for (const std::string path : {"huge.y4m", "huge1.png", "huge%d.png", "huge.qoi"})
      ExpectRefused(path, side + "x" + side + " picture is over the limit of 67108864 pixels");
  }
  EXPECT_THAT(Sh("framekiln info in.png --max-pixels 6143"), Exits(1, "limit of 6143 pixels"));
  EXPECT_THAT(Sh("framekiln info in.png --max-pixels 6144"), Exits(0));
}

TEST_F(ToolLimits, HugeFramesAreRefused) {
  MakeVideo("in.y4m");
  Must("for kind in pwv1 icpf mov; do framekiln encode in.y4m --device cpu -o in.$kind; done");
  Patch("in.pwv1", "huge.pwv1", "PWV1", 24, "\0\0\0\x7F"s);
  Patch("in.icpf", "huge.icpf", "icpf", -4, "\x7F\0\0\0"s);
  for (const std::string path : {"huge.pwv1", "huge.icpf"})
    ExpectRefused(path, "frame 0 claims 2130706432 bytes, over the limit of 4685824");
  for (const std::string& size : {"\x1F\0\0\0"s, "\x3F\0\0\0"s}) {
    Patch("in.mov", "huge.mov", "stsz", 16, size);
    ExpectRefused("huge.mov", "bytes, over the limit of 4685824");
  }
}

TEST_F(ToolLimits, SoundThatOutlastsTheVideoIsNotHeldAsPcm) {
  const auto peak_kb = [](int seconds) {
    Ffmpeg(Pictures() + "-f lavfi -i anullsrc=r=48000:cl=7.1:d=" + std::to_string(seconds) +
           " -c:v ffv1 -c:a flac -compression_level 0 -frame_size 4096 in.mkv");
    return std::stoi(
        Must("ASAN_OPTIONS=quarantine_size_mb=0 /usr/bin/time -f %M framekiln encode in.mkv "
             "--format mkv -qo /dev/null"));
  };
  EXPECT_LT(peak_kb(60), peak_kb(1) + 10'000);
}

}  // namespace
}  // namespace kiln::test
