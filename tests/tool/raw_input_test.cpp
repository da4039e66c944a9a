// Inputs that have no header, and the profile that an input of ProRes passes on.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;
using RawInput = FootageTest;
using DefaultProfile = FootageTest;

TEST_F(RawInput, GivesTheFramesThatTheSamePicturesDoInAContainer) {
  for (const auto& [format, options] :
       {std::pair<std::string, std::string>{"yuv420p", "-pix_fmt yuv420p -c:v rawvideo"},
        {"rgba", "-pix_fmt rgba -c:v rawvideo"},
        {"gbrp12be", "-pix_fmt gbrp12be -c:v rawvideo"},
        {"v210", "-c:v v210"}}) {
    Ffmpeg(Pictures("24", 0.25) + options + " -vf setsar=0 in.nut");
    Must("framekiln encode in.nut -fo theirs.mov --matrix bt709");
    Must(
        "ffmpeg -v error -i in.nut -c copy -f rawvideo - | framekiln encode - -fo ours.mov "
        "--matrix bt709 "
        "--input-size 96x64 --frame-rate 24 --input-pixel-format " +
        format);
    EXPECT_EQ(Probe("ours.mov", "stream=r_frame_rate,nb_frames"), "24/1 6") << format;
    EXPECT_TRUE(FramesOf("ours.mov") == FramesOf("theirs.mov")) << format;
  }
}

TEST_F(RawInput, KeepsItsSamplesAndSaysThatTheLabelIsAGuess) {
  Ffmpeg(Pictures() + "in.yuv");
  EXPECT_THAT(Must("framekiln encode in.yuv -o out.pwv1 --input-size 96x64 --input-pixel-format "
                   "yuv420p --start 20"),
              testing::AllOf(HasSubstr("encoded 5 frames"), HasSubstr("is a guess")));
}

TEST_F(RawInput, NamesWhatIsWrongWithIt) {
  Ffmpeg(Pictures() + "in.yuv");
  const std::string encode = "framekiln encode - -fo out.mov ";
  const std::string layout = "--input-size 96x64 --input-pixel-format yuv420p";
  EXPECT_THAT(Sh("head -c 30000 in.yuv | " + encode + layout), Exits(1, "is cut off in frame 3"));
  EXPECT_EQ(FrameCount("out.mov"), 3);
  EXPECT_THAT(Sh("head -c 300 in.yuv | " + encode + layout), Exits(1, "is cut off in frame 0"));
  EXPECT_THAT(Sh(encode + layout), Exits(1, "is empty"));
  EXPECT_THAT(Sh(encode + layout + " --max-pixels 1k < in.yuv"), Exits(1, "over the limit"));
  EXPECT_THAT(Sh(encode + "--input-size 96x64"), Exits(2, "requires --input-pixel-format"));
  EXPECT_THAT(Sh(encode + "--input-size 96x --input-pixel-format rgba"), Exits(2, "96x is not"));
  EXPECT_THAT(Sh(encode + "--input-size 96x64 --input-pixel-format rgb"), Exits(2, "rgb is not"));
}

TEST_F(DefaultProfile, IsThatOfAProresInput) {
  for (const std::string profile :
       {"0", "1", "2", "3", "4 -pix_fmt yuva444p10", "5 -pix_fmt yuv444p10"}) {
    Ffmpeg(Pictures("25", 0.1) + "-c:v prores_ks -profile:v " + profile + " in.mov");
    Must(
        "framekiln encode in.mov -fo a.mkv --size half && framekiln encode a.mkv -fo b.mxf && "
        "framekiln encode b.mxf -fo c.mov");
    EXPECT_EQ(Probe("c.mov", "stream=profile,pix_fmt"), Probe("in.mov", "stream=profile,pix_fmt"));
  }
  Must(
      "framekiln encode in.mov -o lt.mov --profile lt && framekiln encode lt.mov -o alpha.mov "
      "--alpha 8");
  EXPECT_EQ(Probe("lt.mov", "stream=profile"), "LT");
  EXPECT_EQ(Probe("alpha.mov", "stream=profile"), "4444");
}

}  // namespace
}  // namespace kiln::test
