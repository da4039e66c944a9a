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

}  // namespace
}  // namespace kiln::test
