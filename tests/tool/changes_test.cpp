// Inputs that change part of the way through are converted, or end there and can be resumed.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class Changes : public FootageTest {
 protected:
  // Two seconds of each, one after the other, in a transport stream.
  static void Join(const std::string& first, const std::string& second) {
    const std::string source =
        Pictures("25", 2) + Noise(48000, 2) + "-c:v libx264 -bf 0 -c:a ac3 -ac 2 ";
    Ffmpeg(source + first + " -output_ts_offset 1 a.ts");
    Ffmpeg(source + second + " -output_ts_offset 3 b.ts");
    Must("cat a.ts b.ts > in.ts");
  }

  static void ExpectStopAndResume(const std::string& input, const std::string& change, int at,
                                  int total) {
    const Outcome stopped = Sh("framekiln encode " + input + " -fo first.mov");
    EXPECT_THAT(stopped, Exits(1, change));
    EXPECT_THAT(stopped.text, HasSubstr("--start " + std::to_string(at) + " "));
    EXPECT_EQ(FrameCount("first.mov"), at) << change;
    Must("framekiln encode " + input + " -fo rest.mov --start " + std::to_string(at));
    EXPECT_EQ(FrameCount("rest.mov"), total - at) << change;
  }
};

TEST_F(Changes, ThatNoOutputHoldsEndItThere) {
  Join("", "-s 128x96");
  ExpectStopAndResume("in.ts", "size from 96x64 to 128x96", 50, 100);
  EXPECT_EQ(Probe("rest.mov", "stream=width"), "128");
  Join("", "-vf setsar=2");
  ExpectStopAndResume("in.ts", "pixel aspect from 1:1 to 2:1", 50, 100);
  EXPECT_EQ(Probe("rest.mov", "stream=sample_aspect_ratio"), "2:1");
  Join("-vf setparams=color_trc=bt709", "-vf setparams=color_trc=smpte2084");
  ExpectStopAndResume("in.ts", "smpte2084", 50, 100);
  EXPECT_EQ(Probe("rest.mov", "stream=color_transfer"), "smpte2084");
  Join("-vf setfield=tff -flags +ildct", "-vf setfield=bff -flags +ildct");
  ExpectStopAndResume("in.ts", "from top field first to bottom field first", 50, 100);
  EXPECT_EQ(Probe("rest.mov", "frame=top_field_first").front(), '0');
  Join("", "-pix_fmt yuv444p");
  ExpectStopAndResume("in.ts", "from yuv420p to yuv444p", 50, 100);
  Must("framekiln encode in.ts -o chosen.mov --profile hq");
}

TEST_F(Changes, StereoThatBecomesSurroundLosesNoChannel) {
  Join("", "-ac 6");
  ExpectStopAndResume("in.ts", "sound from stereo at 48000 Hz to 5.1(side)", 51, 100);
  EXPECT_EQ(Probe("first.mov", "stream=channels", "a"), "2");
  EXPECT_EQ(Probe("rest.mov", "stream=channels", "a"), "6");

  Join("-ac 6", "-ar 44100");
  Must("framekiln encode in.ts -o whole.mov");
  EXPECT_EQ(Probe("whole.mov", "stream=sample_rate,channels", "a"), "48000 6");
  EXPECT_NEAR(std::stod(Probe("whole.mov", "stream=duration", "a")), 4, 0.1);
}

TEST_F(Changes, InProresAreFollowedFrameByFrame) {
  const auto frames = [](const std::string& name, const std::string& source,
                         const std::string& options) {
    Ffmpeg(source + options + " -c:v prores_ks -f rawvideo " + name);
  };
  for (const std::string matrix : {"bt709", "smpte170m"})
    frames(matrix, Flat("0xC83CF0"),
           "-vf scale=out_color_matrix=" + matrix +
               ",format=yuv444p10le,setparams=colorspace=" + matrix);
  Must("cat bt709 smpte170m > matrix.icpf && framekiln encode matrix.icpf -o out.mov");
  Must("framekiln decode matrix.icpf -o %d.png && framekiln decode matrix.icpf -o out.y4m");
  EXPECT_THAT(LastPixel("9.png"), IsColor(200, 60, 240));
  EXPECT_THAT(LastPixel("out.mov", "-vf scale=in_color_matrix=bt709"), IsColor(200, 60, 240));
  EXPECT_THAT(LastPixel("out.y4m", "-vf scale=in_color_matrix=bt709"), IsColor(200, 60, 240));

  frames("matte", Flat("red@0.5"),
         "-vf scale=out_color_matrix=bt709,format=yuva444p10le,setparams=colorspace=bt709");
  Must("cat bt709 matte > alpha.icpf");
  ExpectStopAndResume("alpha.icpf", "to pictures with alpha", 5, 10);
  Must("framekiln encode alpha.icpf -fo out.mov --alpha 16");
  for (const std::string output : {"rest.mov", "out.mov"})
    EXPECT_THAT(LastPixel(output, "-vf scale=in_color_matrix=bt709"), IsColor(255, 0, 0, 128));

  frames("large", Flat("red", "128x64"), "-pix_fmt yuv444p10le");
  Must("cat bt709 large > size.icpf");
  ExpectStopAndResume("size.icpf", "size from 64x32 to 128x64", 5, 10);
}

}  // namespace
}  // namespace kiln::test
