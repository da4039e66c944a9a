// PyroWave files, through every command.

#include "support/files.hpp"
#include "tool/shell.hpp"

namespace kiln::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

using PyrowaveTool = ShellTest;

TEST_F(PyrowaveTool, EveryFrameOfAY4mComesBackAtEachDepthAndOnEachDevice) {
  for (const std::string format : {"yuv420p", "yuv420p10le", "yuv444p16le"}) {
    MakeVideo(format + ".y4m", "-pix_fmt " + format);
    for (const std::string device : {"cpu", "vulkan"}) {
      Must("framekiln encode " + format + ".y4m -fo a.pwv1 --bytes-per-frame 1M --device " +
           device);
      Must("framekiln decode a.pwv1 -fo back.y4m --device " + device);
      EXPECT_THAT(Sh("framekiln compare " + format + ".y4m back.y4m --min-psnr 60"),
                  Exits(0, "frames: 5"));
      EXPECT_EQ(Must("ffprobe -v error -count_frames -show_entries "
                     "stream=pix_fmt,r_frame_rate,nb_read_frames -of csv=p=0 back.y4m"),
                format + ",30000/1001,5\n");
    }
  }
}

TEST_F(PyrowaveTool, BudgetsComeFromBytesOrFromABitRate) {
  MakeVideo("in.y4m");
  Must(
      "framekiln encode in.y4m -o a.pwv1 --bytes-per-frame 3k && framekiln encode in.y4m -o b.pwv1 "
      "--bitrate 0.5M");
  EXPECT_THAT(Info("a.pwv1")["frame_bytes"]["max"].get<int>(),
              testing::AllOf(testing::Le(3000), testing::Gt(2900)));
  EXPECT_THAT(Info("b.pwv1")["bit_rate"].get<int>(),
              testing::AllOf(testing::Le(500'000), testing::Gt(480'000)));
  EXPECT_THAT(Sh("framekiln encode in.y4m -o c.pwv1 --bytes-per-frame 100"),
              Exits(1, "smallest frame, of 152 bytes"));
}

TEST_F(PyrowaveTool, SourcesThatAreNot420GoAs444) {
  MakeVideo("odd.y4m", "-pix_fmt yuv420p", "161x97");
  MakeVideo("deep.y4m", "-pix_fmt yuv422p12le");
  Must("framekiln encode odd.y4m -o odd.pwv1 && framekiln encode deep.y4m -o deep.pwv1");
  EXPECT_EQ(Info("odd.pwv1")["pixel_format"], "yuv444p");
  EXPECT_EQ(Info("deep.pwv1")["pixel_format"], "yuv444p16le");
  EXPECT_THAT(Sh("framekiln compare deep.y4m deep.pwv1 --min-psnr 35"), Exits(0));
}

TEST_F(PyrowaveTool, ImagesComeBackInTheirColours) {
  for (const std::string format : {"rgb24", "rgb48be", "pal8", "gray"}) {
    MakeVideo(format + ".png", "-pix_fmt " + format, "97x61", 1);
    Must("framekiln encode " + format +
         ".png -fo a.pwv1 --bytes-per-frame 1M && framekiln decode a.pwv1 -fo back.png");
    Must("ffmpeg -v error -y -i " + format + ".png -pix_fmt rgb24 expected.png");
    EXPECT_THAT(Sh("framekiln compare expected.png back.png --min-psnr 48"), Exits(0)) << format;
    EXPECT_EQ(Info("a.pwv1")["frame_rate"], nullptr);
  }
}

TEST_F(PyrowaveTool, NumberedImagesGoBothWays) {
  MakeVideo("%04d.png", "-pix_fmt rgb24 -start_number 1001");
  Must("framekiln encode %04d.png -o a.pwv1 --bytes-per-frame 1M");
  Must("framekiln decode a.pwv1 --start 1 --frames 2 -o out/%03d.png");
  EXPECT_THAT(Files("out"), ElementsAre("001.png", "002.png"));
  EXPECT_THAT(Sh("framekiln compare 1003.png out/002.png --min-psnr 48"), Exits(0));
  EXPECT_THAT(Sh("framekiln decode a.pwv1 -o one.png"), Exits(2, "holds one frame"));
  EXPECT_FALSE(std::filesystem::exists("one.png"));
}

TEST_F(PyrowaveTool, ABt601MovieKeepsItsColours) {
  MakeVideo("sd.mkv", "-c:v ffv1 -pix_fmt yuv444p -colorspace smpte170m", "160x96", 1);
  MakeVideo("expected.png", "-pix_fmt rgb24", "160x96", 1);
  Must("framekiln encode sd.mkv -o a.pwv1 --bytes-per-frame 1M");
  EXPECT_EQ(Info("a.pwv1")["color"]["matrix"], "bt709");
  EXPECT_THAT(Sh("framekiln compare expected.png a.pwv1 --min-psnr 42"), Exits(0));
  EXPECT_THAT(Sh("framekiln compare sd.mkv a.pwv1 --min-psnr 48"), Exits(0));
}

TEST_F(PyrowaveTool, MatrixAndRangeRelabelTheInput) {
  MakeVideo("in.y4m");
  Must("framekiln encode in.y4m -o a.pwv1 --bytes-per-frame 1M --matrix bt2020 --range full");
  EXPECT_EQ(Info("a.pwv1")["color"]["matrix"], "bt2020nc");
  EXPECT_EQ(Info("a.pwv1")["color"]["range"], "full");
  Must("framekiln decode a.pwv1 -o back.y4m --range limited");
  EXPECT_THAT(Sh("framekiln compare in.y4m back.y4m --min-psnr 60"), Exits(0));
}

TEST_F(PyrowaveTool, WorksInPipesAndWritesRawFormats) {
  MakeVideo("in.y4m");
  Must(
      "cat in.y4m | framekiln encode - -o - --bytes-per-frame 1M | tee a.pwv1 | framekiln decode - "
      "-o - | cat > back.y4m");
  EXPECT_THAT(Sh("framekiln compare in.y4m back.y4m --min-psnr 60"), Exits(0, "frames: 5"));
  Must(
      "framekiln decode a.pwv1 -o ours.yuv --pixel-format nv12 && ffmpeg -v error -i back.y4m "
      "-pix_fmt nv12 theirs.yuv");
  EXPECT_EQ(ReadFile("ours.yuv"), ReadFile("theirs.yuv"));
  EXPECT_THAT(Sh("framekiln decode a.pwv1 --format null"), Exits(0, "decoded 5 frames"));
}

TEST_F(PyrowaveTool, ACutFileGivesItsWholeFramesAndFails) {
  MakeVideo("in.y4m");
  Must(
      "framekiln encode in.y4m -o a.pwv1 && head -c -100 a.pwv1 > cut.pwv1 && head -c -100 in.y4m "
      "> cut.y4m");
  EXPECT_THAT(Sh("framekiln decode cut.pwv1 -o back.y4m"), Exits(1, "into frame 4"));
  EXPECT_EQ(Info("back.y4m")["frames"], 4);
  EXPECT_THAT(Sh("framekiln encode cut.y4m -o b.pwv1"), Exits(1, "cut off in frame 4"));
  EXPECT_EQ(Info("b.pwv1")["frames"], 4);
  EXPECT_THAT(Sh("framekiln info cut.pwv1"), Exits(1, "cut off"));
  EXPECT_THAT(Sh("framekiln compare in.y4m back.y4m"), Exits(1, "back.y4m ends after 4 frames"));
}

TEST_F(PyrowaveTool, ABadFrameIsNamedAndTheRestDecodes) {
  MakeVideo("in.y4m");
  Must("framekiln encode in.y4m -o a.pwv1");
  Buffer bytes = ReadFile("a.pwv1");
  const size_t first_block_of_frame_1 = 24 + 4 + Pwv1File("a.pwv1").frames[0].size() + 4 + 8;
  bytes[first_block_of_frame_1 + 2] = 0;
  bytes[first_block_of_frame_1 + 3] &= 0xF0;
  WriteFile("a.pwv1", bytes);
  EXPECT_THAT(Sh("framekiln decode a.pwv1 -o back.y4m"),
              Exits(1, "frame 1 repeats the one before: block 0"));
  EXPECT_EQ(Info("back.y4m")["frames"], 5);
}

TEST_F(PyrowaveTool, BadFilesGetACauseAndNoOutput) {
  MakeVideo("in.y4m");
  Must(
      R"(framekiln encode in.y4m -o a.pwv1; head -c 10 a.pwv1 > short.pwv1; head -c 24 a.pwv1 > bare.pwv1
          echo 'some text that is not a video' > text.pwv1; : > empty.y4m
          { cat bare.pwv1; printf '\xff\xff\xff\x7f'; } > greedy.pwv1
          { printf 'PWV1\xff\xff\xff\x0f'; tail -c +9 a.pwv1; } > huge.pwv1)");
  for (const auto& [file, cause] : {std::pair{"short.pwv1", "cut off after 10"},
                                    {"bare.pwv1", "holds no frames"},
                                    {"text.pwv1", "not a PWV1 file"},
                                    {"empty.y4m", "is empty"},
                                    {"greedy.pwv1", "claims 2147483647 bytes"},
                                    {"huge.pwv1", "over the limit"},
                                    {"absent.pwv1", "No such file"},
                                    {".", "directory"}}) {
    const Outcome outcome = Sh(std::string("framekiln decode -o out.y4m ") + file);
    EXPECT_THAT(outcome, Exits(1, cause));
    EXPECT_THAT(outcome.text, HasSubstr(file + std::string(":")));
    EXPECT_FALSE(std::filesystem::exists("out.y4m"));
  }
}

TEST_F(PyrowaveTool, QualityAndBenchReportOnAClip) {
  MakeVideo("in.y4m");
  Must("framekiln encode in.y4m -o a.pwv1 --bytes-per-frame 4000");
  EXPECT_THAT(Must("framekiln quality in.y4m a.pwv1"),
              testing::AllOf(HasSubstr("PSNR Y: "), HasSubstr("weighted error: ")));
  EXPECT_THAT(Sh("framekiln compare in.y4m a.pwv1 --min-psnr 70"), Exits(1, "Y is below 70 dB"));
  const json report = json::parse(Must("framekiln bench a.pwv1 --json"));
  EXPECT_EQ(report["frames"], 5);
  EXPECT_GT(report["decode"]["runs"], 0);
  EXPECT_THAT(Must("framekiln-bench a.pwv1 --frames 4"), HasSubstr("the rival is absent"));
  EXPECT_THAT(Must("framekiln devices"), testing::AllOf(HasSubstr("cpu"), HasSubstr("vulkan:0")));
}

TEST_F(PyrowaveTool, DecodesUpstreamsFilesAsUpstreamDoes) {
  KILN_REQUIRE_VECTORS()
  Must("framekiln decode $VECTORS/pyrowave/photo-160x96-ten-frames.pwv1 -o ours.y4m");
  EXPECT_THAT(Sh("framekiln compare ours.y4m $VECTORS/pyrowave/photo-160x96-ten-frames.ref.y4m "
                 "--min-psnr 80"),
              Exits(0, "frames: 10"));
}

}  // namespace
}  // namespace kiln::test
