// What compare and verify claim is true.

#include "tool/footage_shell.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Checking : public FootageTest {
 protected:
  // Gives the first slice of each of these frames a quantiser that does not exist.
  static void Wreck(const std::string& path, const std::vector<int>& frames) {
    Buffer file = ReadFile(path);
    const std::string text(file.begin(), file.end());
    size_t at = 0;
    for (int frame = 0; (at = text.find("icpf", at + 1)) != std::string::npos; ++frame) {
      if (std::ranges::count(frames, frame) == 0) continue;
      const size_t picture = at + 4 + file[at + 5];
      file[picture + 8 + 2 * file[picture + 6] + 1] = 0;
    }
    WriteFile(path, file);
  }
};

TEST_F(Checking, EveryFrameMustReachTheLeastPsnr) {
  Ffmpeg(Pictures("25", 4) + "a.y4m");
  Ffmpeg("-i a.y4m -vf 'lutyuv=y=val+2:enable=eq(n\\,57)' b.y4m");
  const Outcome outcome = Sh("framekiln compare a.y4m b.y4m --min-psnr 60");
  EXPECT_THAT(outcome, Exits(1, "Y is below 60 dB in frame 57"));
  EXPECT_THAT(outcome.text, HasSubstr("worst frame: 57, with Y at 42.11 dB"));
}

TEST_F(Checking, ARangeAppliesToBothSidesAndAConversionIsNoted) {
  Ffmpeg(Pictures() + "-c:v prores_ks a.mov");
  EXPECT_THAT(Must("framekiln compare a.mov a.mov --start 10 --frames 5"),
              testing::AllOf(HasSubstr("frames: 5"), HasSubstr("overall: inf"),
                             Not(HasSubstr("converted"))));
  Ffmpeg("-i a.mov -pix_fmt yuv420p b.y4m");
  EXPECT_THAT(Must("framekiln compare a.mov b.y4m"),
              HasSubstr("b.y4m is converted from yuv420p to yuv422p10le"));
}

TEST_F(Checking, VerifyListsAllDamageAsRangesApartFromConformance) {
  std::vector<int> wrecked{500};
  for (int frame = 100; frame <= 130; ++frame) wrecked.push_back(frame);
  Ffmpeg(Pictures("25", 24) + "-c:v prores_ks a.mov");
  EXPECT_THAT(Sh("framekiln verify a.mov"), Exits(0, "600 of 600 frames conform"));
  Wreck("a.mov", wrecked);
  EXPECT_THAT(Sh("framekiln verify a.mov"),
              Exits(1, "568 of 600 frames conform\ndamaged: frames 100-130, 500\n"));

  // Every frame has the wrong version, as FFmpeg 5.1's 4444 has.
  Must(
      "framekiln encode a.mov --frames 10 -o b.icpf --profile 4444 && sed -i "
      "'s/\\x00\\x01kiln/\\x00\\x00kiln/g' b.icpf");
  Wreck("b.icpf", {7});
  EXPECT_THAT(Sh("framekiln verify b.icpf"),
              Exits(1, "damaged: frame 7\ndecodes, but does not conform: frames 0-6, 8-9 (rule 1"));
}

TEST_F(Checking, VerifyGivesEveryDamagedStretchOfARangeWithItsTimecodes) {
  Ffmpeg(Pictures("30000/1001", 3) +
         "-c:v prores_ks -timecode '00:00:59;00' -movflags faststart a.mov");
  Wreck("a.mov", {3, 28, 29, 30, 31, 60});
  EXPECT_THAT(Sh("framekiln verify a.mov"),
              Exits(1, "damage from 00:00:59;28 to 00:01:00;03, frames 28-31: "));
  EXPECT_THAT(Sh("framekiln verify a.mov --start 4 --end '00:00:59;28'"),
              Exits(0, "24 of 24 frames conform"));

  const auto report = [](const std::string& arguments) {
    return nlohmann::json::parse(Sh("framekiln verify --json " + arguments + " 2> notes").text);
  };
  const nlohmann::json part = report("a.mov --start 30 --frames 40");
  EXPECT_EQ(part["passes"], false);
  EXPECT_EQ(part["conforming_frames"], 37);
  EXPECT_EQ(part["cut_off"], nullptr);
  ASSERT_EQ(part["damaged"].size(), 2);
  EXPECT_EQ(part["damaged"][0]["first_frame"], 30);
  EXPECT_EQ(part["damaged"][0]["last_frame"], 31);
  // FFmpeg gives a copy that starts at that frame the same timecode.
  Must("framekiln copy a.mov --start 60 -o b.mov");
  EXPECT_EQ(part["damaged"][1]["first_timecode"], Probe("b.mov", "stream_tags=timecode"));

  Must("head -c -9 a.mov > cut.mov");
  EXPECT_EQ(report("cut.mov --start 70")["cut_off"],
            nlohmann::json({{"frame", 89}, {"timecode", "00:01:02;01"}}));
  Ffmpeg("-i a.mov -map 0:v -c copy -f rawvideo a.icpf");
  EXPECT_EQ(report("a.icpf")["damaged"][0]["last_timecode"], "00:00:00:03");
}

TEST_F(Checking, EachFramesPsnrIsFfmpegs) {
  Ffmpeg(Pictures("25", 0.4) + "-pix_fmt yuv422p10 -strict -1 a.y4m");
  Must("framekiln encode a.y4m --profile proxy -o b.mov && framekiln decode b.mov -o b.y4m");
  Ffmpeg("-i a.y4m -i b.y4m -lavfi psnr=f=log -f null -");
  const nlohmann::json compared =
      nlohmann::json::parse(Must("framekiln compare a.y4m b.mov --start 2 --per-frame --json"));
  const nlohmann::json measured =
      nlohmann::json::parse(Must("framekiln quality a.y4m b.mov --start 2 --per-frame --json"));
  ASSERT_EQ(compared["per_frame"].size(), 8);
  for (int frame = 2; frame < 10; ++frame) {
    const std::string line = "sed -n " + std::to_string(frame + 1) + "p ";
    const nlohmann::json& facts = measured["per_frame"][frame - 2];
    EXPECT_EQ(facts["frame"], frame);
    EXPECT_EQ(facts["psnr"], compared["per_frame"][frame - 2]["psnr"]);
    EXPECT_NEAR(facts["psnr"]["Y"], std::stod(Must(line + "log | sed 's/.*psnr_y://'")), 0.006);
    EXPECT_NEAR(facts["psnr"]["overall"], std::stod(Must(line + "log | sed 's/.*psnr_avg://'")),
                0.006);
    EXPECT_EQ(
        facts["bytes"],
        std::stoi(Must("ffprobe -v error -show_entries packet=size -of csv=p=0 b.mov | " + line)));
  }
  EXPECT_THAT(Must("framekiln quality a.y4m b.mov --per-frame"),
              testing::ContainsRegex("frame 9: Y [0-9.]+, Cb .* dB, [0-9]+ bytes\nframes: 10"));
  const nlohmann::json same = nlohmann::json::parse(Must("framekiln compare b.y4m b.mov --json"));
  EXPECT_EQ(same["psnr"]["overall"], nullptr);
  EXPECT_EQ(same["passes"], true);
}

TEST_F(Checking, ATimecodeOfTheFirstInputGivesTheRangeOfBoth) {
  Ffmpeg(Pictures() + "-c:v prores_ks -timecode 01:00:00:00 a.mov");
  Must("framekiln decode a.mov -o b.y4m");
  EXPECT_THAT(Must("framekiln compare a.mov b.y4m --start 01:00:00:10 --end 01:00:00:15"),
              testing::AllOf(HasSubstr("frames: 5"), HasSubstr("overall: inf")));
}

TEST_F(Checking, BenchWarmsUpAndCanKeepItsPicturesOnTheGpu) {
  MakeVideo("in.y4m", "", "64x32", 2);
  for (const std::string options : {"", "--profile 4444 --alpha 8"}) {
    const nlohmann::json report =
        nlohmann::json::parse(Must("framekiln bench in.y4m --on-gpu --json " + options));
    EXPECT_EQ(report["on_gpu"], true);
    EXPECT_THAT(report["device"], Not(HasSubstr("thread")));
    for (const char* job : {"encode", "decode"}) {
      EXPECT_GT(report[job]["warm_up_runs"], 2);
      EXPECT_THAT(report[job]["stages_ms"].dump(), HasSubstr("GPU"));
    }
  }
  EXPECT_THAT(Sh("framekiln bench in.y4m --on-gpu --device cpu"), Exits(2, "--on-gpu"));
}

}  // namespace
}  // namespace kiln::test
