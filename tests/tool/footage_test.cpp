// People's files, under their names, in their colours.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Footage : public FootageTest {
 protected:
  static constexpr const char* kSmooth =
      "-f lavfi -i gradients=s=96x64:r=25:d=0.2:n=4:seed=1:c0=red:c1=lime:c2=blue:c3=gray ";
};

TEST_F(Footage, NumberedImagesStartAnywhereUnderAnyName) {
  Must("mkdir 'Scène 1: A'");
  for (const std::string extension : {"PNG", "tif", "dpx"}) {
    Ffmpeg(std::string(kSmooth) + "-start_number 1086400 'file:Scène 1: A/Shot 01.%07d." +
           extension + "'");
    for (const std::string number : {"%07d", "#######"}) {
      Must("framekiln encode 'Scène 1: A/Shot 01." + number + "." + extension +
           "' -fo 'Out: é.MOV' --frame-rate 23.976 && mv Out* out.mov");
      EXPECT_EQ(Probe("out.mov", "stream=profile,r_frame_rate,nb_frames"), "4444 24000/1001 5");
    }
    EXPECT_GT(PsnrInRgb("out.mov", "file:Scène 1: A/Shot 01.1086400." + extension), 20);
  }
  Must("rm Sc*/*1086402.dpx");
  EXPECT_THAT(Sh("framekiln encode 'Scène 1: A/Shot 01.%07d.dpx' -o gap.mov"),
              Exits(1, "1086402.dpx is missing"));
  EXPECT_THAT(Sh("framekiln encode 'Scène 1: A/Shot 01.%08d.tif' -o none.mov"),
              Exits(1, "count of digits"));
}

TEST_F(Footage, WebmKeepsItsAlphaAndDpxIsNotTakenForLinearLight) {
  Ffmpeg(std::string(kSmooth) + "-c:v libvpx-vp9 -pix_fmt yuva420p in.webm -frames:v 1 in.dpx");
  Must("framekiln encode in.webm -o webm.mov && framekiln encode in.dpx -o dpx.mov");
  EXPECT_EQ(Probe("webm.mov", "stream=profile,pix_fmt"), "4444 yuva444p12le");
  EXPECT_EQ(Probe("dpx.mov", "stream=color_transfer"), "bt709");
}

TEST_F(Footage, AlphaThatStartsLaterIsNotDropped) {
  Ffmpeg(std::string(kSmooth) + "-frames:v 1 -pix_fmt rgb24 1.png -frames:v 1 -pix_fmt rgba 2.png");
  EXPECT_THAT(Sh("framekiln encode %d.png -o out.mov"), Exits(1, "--alpha 8"));
  EXPECT_EQ(FrameCount("out.mov"), 1);
  Must("framekiln encode %d.png -fo out.mov --alpha 8");
  EXPECT_EQ(Probe("out.mov", "stream=pix_fmt,nb_frames"), "yuva444p12le 2");
}

TEST_F(Footage, LinearLightNeedsACurve) {
  using namespace std::string_literals;
  for (const auto& [precision, one, half] :
       {std::tuple{"half"s, "\0\74"s, "\0\70"s}, {"float", "\0\0\200\77"s, "\0\0\0\77"s}}) {
    // Green, blue and red are 0.125. Alpha becomes 0.5 afterwards, or FFmpeg 9 would apply it.
    Must(
        R"(for plane in '\0\0\0\76' '\0\0\0\76' '\0\0\0\76' '\0\0\200\77'; do printf "$plane%.0s" {1..16}; done > planes)");
    Ffmpeg("-f rawvideo -pix_fmt gbrapf32le -s 16x1 -i planes -format " + precision + " in.exr");
    Patch("in.exr", "in.exr", one + one + one + one, 0, half + half + half + half);
    EXPECT_THAT(Sh("framekiln encode in.exr -o out.mov"), Exits(1, "--transfer srgb"));
    for (const auto& [curve, label, level] :
         {std::tuple<std::string, std::string, int>{"srgb", "iec61966-2-1", 137},
          {"bt709", "bt709", 125},
          {"linear", "linear", 64}}) {
      Must("framekiln encode in.exr -fo out.mov --transfer " + curve);
      EXPECT_EQ(Probe("out.mov", "stream=color_transfer"), label);
      Ffmpeg("-i out.mov -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgba -f rawvideo pixels");
      const Buffer pixels = ReadFile("pixels");
      EXPECT_NEAR(pixels[1], level, 1);
      EXPECT_NEAR(pixels[3], 128, 1);
    }
    Must("rm out.mov");
  }
}

TEST_F(Footage, ColoursSurviveEveryRangeMatrixAndTranscode) {
  for (const std::string labels :
       {"-vf scale=out_range=pc:out_color_matrix=bt709 -color_range pc -colorspace bt709",
        "-vf scale=out_color_matrix=bt601 -colorspace smpte170m",
        "-vf scale=out_color_matrix=bt2020 -colorspace bt2020nc -color_primaries bt2020"}) {
    Ffmpeg(kSmooth + labels + " -pix_fmt yuv444p10le -c:v ffv1 in.mkv");
    Must(
        "framekiln encode in.mkv -fo a.mov && framekiln encode a.mov -fo b.pwv1 && framekiln "
        "encode b.pwv1 -fo c.mov");
    EXPECT_GT(PsnrInRgb("a.mov", "in.mkv"), 45) << labels;
    EXPECT_GT(PsnrInRgb("c.mov", "in.mkv"), 45) << labels;
  }
}

TEST_F(Footage, HdrLabelsAreKeptOrTheJobIsRefused) {
  const std::string hevc =
      "-c:v libx265 -x265-params "
      "'log-level=none:max-cll=1000,400:master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP("
      "15635,16450)L(10000000,1)' -vf format=yuv420p10le,"
      "setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=";
  Ffmpeg(kSmooth + hevc + "smpte2084 pq.mp4");
  for (const std::string output : {"out.mov", "out.mkv"}) {
    Must("framekiln encode pq.mp4 -o " + output);
    EXPECT_EQ(Probe(output, "stream=color_space,color_transfer,color_primaries"),
              "bt2020nc smpte2084 bt2020");
    EXPECT_THAT(Probe(output, "stream_side_data=max_content,max_average"), "1000 400");
    const nlohmann::json facts = Info(output);
    EXPECT_EQ(facts["mastering_nits"]["max"], 1000);
    EXPECT_EQ(facts["color_in_frames"], facts["color_in_container"]);
  }
  EXPECT_THAT(Must("framekiln encode pq.mp4 -o pq.pwv1"),
              HasSubstr("HDR mastering display, HDR light levels"));

  Ffmpeg(kSmooth + hevc + "arib-std-b67 hlg.mp4");
  EXPECT_THAT(Sh("framekiln encode hlg.mp4 -o hlg.pwv1"), Exits(1, "--transfer"));
  Must(
      "framekiln encode hlg.mp4 -o hlg.pwv1 --transfer bt709 && framekiln encode hlg.mp4 -o "
      "hlg.mov");
  EXPECT_EQ(Probe("hlg.mov", "stream=color_transfer"), "arib-std-b67");
}

TEST_F(Footage, ComesThroughPipesWithItsSound) {
  Ffmpeg(Pictures() + Noise() + "-c:v ffv1 -c:a flac in.mkv");
  Must("cat in.mkv | framekiln encode - -qo - --format mkv | cat > out.mkv");
  EXPECT_EQ(Info("out.mkv")["frames"], 25);
  EXPECT_TRUE(SoundOf("out.mkv") == SoundOf("in.mkv"));
}

TEST_F(Footage, ACutMovieGivesItsWholeFramesAndFails) {
  for (const std::string input : {"-movflags faststart in.mp4", "in.mkv", "in.mxf",
                                  "-c:v prores_aw prores.mkv", "-c:v prores_aw prores.mxf"}) {
    Ffmpeg(Pictures("25", 4) + Noise(48000, 4) + input);
    const std::string name = input.substr(input.rfind(' ') + 1);
    Must("framekiln encode " + name + " -fo out.mov && truncate -s $(($(stat -c %s " + name +
         ") * 2 / 3)) " + name);
    EXPECT_THAT(Sh("framekiln encode " + name + " -fo out.mov"), Exits(1, "cut off")) << name;
    EXPECT_GT(Info("out.mov")["frames"], 40) << name;
  }
}

TEST_F(Footage, OnlyATerminalGetsAProgressBar) {
  MakeVideo("in.y4m");
  EXPECT_THAT(Must("script -qec 'framekiln encode in.y4m -o a.mov' /dev/null"),
              testing::ContainsRegex("\\[#* +\\] +[0-9]+%.* fps, 0:[0-9]+ left"));
  EXPECT_THAT(Must("framekiln encode in.y4m -o b.mov"), Not(HasSubstr("\r")));
}

TEST_F(Footage, MemoryIsFlatEvenWhenTheSoundEndsEarly) {
  const auto peak_kb = [](int seconds, const std::string& output) {
    return std::stoi(
        Must("ffmpeg -v error -f lavfi -i testsrc2=s=320x240:r=25:d=" + std::to_string(seconds) +
             " " + Noise() +
             "-c:v rawvideo -c:a pcm_s16le -max_interleave_delta 1 -f nut - | "
             "ASAN_OPTIONS=quarantine_size_mb=0 /usr/bin/time -f %M framekiln encode - -qfo " +
             output));
  };
  for (const std::string output : {"out.mov", "out.mxf"})
    EXPECT_LT(peak_kb(80, output), peak_kb(8, output) + 10'000) << output;
}

TEST_F(Footage, ErrorsNameTheFileTheCauseAndWhatToDo) {
  MakeVideo("in.y4m");
  Must("echo hello > notes.mp4; mkdir shots");
  for (const auto& [arguments, message] :
       {std::pair{"gone.mp4 -o a.mov",
                  "gone.mp4: cannot open it: No such file or directory; check its name"},
        {"notes.mp4 -o a.mov", "; check that it is a whole video"},
        {"shots -o a.mov", "shots: cannot read it: Is a directory; name a file in it"},
        {"in.y4m -o gone/a.mov", "gone/a.mov: cannot create it: No such file or directory; check"},
        {"in.y4m -o /dev/full --format mkv", "No space left on device; make room"},
        {"in.y4m -o a.mov --bytes-per-frame 9", "; raise --bytes-per-frame"}}) {
    EXPECT_THAT(Sh(std::string("framekiln encode ") + arguments), Exits(1, message));
  }
}

}  // namespace
}  // namespace kiln::test
