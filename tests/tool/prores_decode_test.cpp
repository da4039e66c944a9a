// ProRes from Apple's and FFmpeg's encoders, against FFmpeg's decoder.

#include <cmath>

#include "tool/prores_shell.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

struct Recipe {
  std::string source;
  std::string size;
  std::string options;
};

std::vector<Recipe> FfmpegsFiles() {
  const std::string ks = "-c:v prores_ks ";
  const std::string with_alpha =
      "-vf "
      "'format=rgba,geq=r=r(X\\,Y):g=g(X\\,Y):b=b(X\\,Y):a=clip(3*hypot(X-40\\,Y-30)-60\\,0\\,255)'"
      " -pix_fmt yuva444p10le ";
  std::vector<Recipe> recipes;
  for (const std::string encoder : {"prores_ks", "prores_aw"}) {
    for (int profile = 0; profile < 6; ++profile) {
      const std::string options = "-c:v " + encoder + " -profile:v " + std::to_string(profile) +
                                  (profile < 4 ? " -pix_fmt yuv422p10le" : " -pix_fmt yuv444p10le");
      recipes.push_back({"testsrc2", "640x360", options});
      recipes.push_back({"mandelbrot", profile % 2 == 0 ? "352x288" : "70x38", options});
    }
  }
  for (const std::string size : {"1920x1080", "1918x1080", "1280x720"})
    recipes.push_back({"smptehdbars", size, "-c:v prores_aw -profile:v 3"});
  for (const std::string field : {"tff", "bff"}) {
    recipes.push_back({"testsrc2", "720x486", ks + "-flags +ildct -vf setfield=" + field});
    recipes.push_back(
        {"testsrc", "96x65",
         ks + "-profile:v 4 -pix_fmt yuv444p10le -flags +ildct -vf setfield=" + field});
  }
  recipes.push_back({"testsrc2", "1920x1080", "-c:v prores_aw -flags +ildct -vf setfield=tff"});
  recipes.push_back({"testsrc", "333x201", ks + "-profile:v 2 -pix_fmt yuv422p10le"});
  for (const std::string width : {"1", "2", "4"})
    recipes.push_back({"mandelbrot", "250x100", ks + "-mbs_per_slice " + width});
  for (const std::string bits : {"8", "16"})
    recipes.push_back({"testsrc", "333x201", with_alpha + ks + "-profile:v 4 -alpha_bits " + bits});
  recipes.push_back({"testsrc", "160x90", with_alpha + "-c:v prores_aw -profile:v 5"});
  recipes.push_back({"mandelbrot", "320x180", ks + "-quant_mat default -qscale:v 1"});
  return recipes;
}

class FfmpegMade : public ProresShellTest, public testing::WithParamInterface<Recipe> {};
INSTANTIATE_TEST_SUITE_P(, FfmpegMade, testing::ValuesIn(FfmpegsFiles()));

TEST_P(FfmpegMade, DecodesAsInFfmpeg) {
  Must("ffmpeg -v error -f lavfi -i " + GetParam().source + "=s=" + GetParam().size +
       " -frames:v 1 " + GetParam().options + " in.mov");
  ExpectAsFfmpeg("in.mov");
}

using AppleMade = ProresShellTest;

TEST_F(AppleMade, DecodesAsInFfmpegAndVerifies) {
  KILN_REQUIRE_VECTORS()
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(Vectors() / "prores")) {
    SCOPED_TRACE(entry.path());
    ExpectAsFfmpeg(entry.path(),
                   entry.path().extension() == ".icpf" ? "-f image2 -c:v prores" : "");
    EXPECT_THAT(Sh("framekiln verify --strict " + entry.path().string()), Exits(0));
    ++files;
  }
  EXPECT_GE(files, 13);
}

TEST_F(AppleMade, GreysHaveTheirKnownLevelsAtEveryDepth) {
  KILN_REQUIRE_VECTORS()
  for (const std::string profile : {"proxy", "lt", "standard", "hq", "4444", "xq"}) {
    for (const int depth : {8, 10, 12, 16}) {
      const std::string format = depth == 8 ? "yuv422p" : "yuv422p" + std::to_string(depth);
      Must("framekiln decode $VECTORS/prores/grey-" + profile + ".mov -fo out.y4m --pixel-format " +
           format);
      const std::vector<Image> frames =
          ReadY4m("out.y4m", Planar(KILN_CHROMA_422, depth), 720, 480);
      ASSERT_EQ(frames.size(), 8);
      const double scale = std::ldexp(1, depth - 12);
      const double tolerance =
          (profile == "proxy" || profile == "lt" ? 2 : 1) * scale + (depth < 12 ? 0.5 : 0);
      for (int n = 0; n < 8; ++n) {
        const auto [least, most] = std::ranges::minmax(frames[n].Get(0).values);
        EXPECT_THAT((std::array{least, most}),
                    testing::Each(testing::DoubleNear((256 + 438 * n) * scale, tolerance)))
            << profile << depth;
      }
    }
  }
}

using ProresReading = ProresShellTest;

TEST_F(ProresReading, ColourComesFromWhicheverHasIt) {
  MakeVideo("in.y4m", "-pix_fmt yuv422p10le");
  Must(
      "framekiln encode in.y4m -o silent.mov && framekiln encode in.y4m -o both.mov --matrix "
      "bt2020");
  Must(
      "ffmpeg -v error -i silent.mov -c copy -colorspace bt2020nc -color_primaries bt709 "
      "-color_trc bt709 container.mov");
  Must(
      "ffmpeg -v error -i silent.mov -c copy -bsf:v prores_metadata=colorspace=bt2020nc "
      "frames.mkv");
  Must("framekiln decode both.mov -o expected.yuv --pixel-format rgb24");
  for (const std::string file : {"container.mov", "frames.mkv", "silent.mov"}) {
    Must("framekiln decode " + file + " -fo actual.yuv --pixel-format rgb24");
    EXPECT_EQ(ReadFile("actual.yuv") == ReadFile("expected.yuv"), file != "silent.mov") << file;
  }
}

TEST_F(ProresReading, TheFramesFieldOrderHoldsWhateverTheContainerSays) {
  MakeVideo("in.y4m", "-pix_fmt yuv422p10le");
  for (const auto& [order, tag] : {std::pair{"top", " It "}, {"bottom", " Ib "}}) {
    Must(std::string("framekiln encode in.y4m -fo a.mov --bytes-per-frame 1M --field-order ") +
         order);
    Buffer bytes = ReadFile("a.mov");
    const auto fiel = std::ranges::find_end(bytes, std::string_view("fiel")).end();
    EXPECT_THAT((std::array{fiel[0], fiel[1]}), testing::ElementsAre(2, order[0] == 't' ? 9 : 14));
    for (const auto& [fields, detail] : {std::pair{1, 0}, {2, order[0] == 't' ? 14 : 9}}) {
      fiel[0] = fields;
      fiel[1] = detail;
      WriteFile("wrong.mov", bytes);
      EXPECT_THAT(Must("framekiln decode wrong.mov -fo back.y4m && head -n 1 back.y4m"),
                  HasSubstr(tag));
      EXPECT_THAT(Sh("framekiln compare in.y4m back.y4m --min-psnr 60"), Exits(0));
    }
  }
}

TEST_F(ProresReading, ADepthOf24HidesAlpha) {
  MakeVideo("in.png", "-pix_fmt rgba", "32x32", 1);
  Must("framekiln encode in.png -o a.mov");
  EXPECT_EQ(Info("a.mov")["pixel_format"], "yuva444p12le");
  Buffer bytes = ReadFile("a.mov");
  std::ranges::find_end(bytes, std::string_view("ap4h")).begin()[79] = 24;
  WriteFile("a.mov", bytes);
  EXPECT_EQ(Info("a.mov")["pixel_format"], "yuv444p12le");
}

TEST_F(ProresReading, HalfAndQuarterSizeLookLikeTheScaledPicture) {
  Must(
      "ffmpeg -v error -f lavfi -i mandelbrot=s=320x240 -frames:v 1 -vf gblur=2,format=yuv444p12le "
      "-strict -1 in.y4m && framekiln encode in.y4m -o a.mov");
  for (const auto& [name, size] :
       {std::pair<std::string, std::string>{"half", "160x120"}, {"quarter", "80x60"}}) {
    Must("framekiln decode a.mov -fo small.y4m --size " + name +
         " && ffmpeg -v error -y -i in.y4m -vf scale=flags=area:s=" + size +
         " -strict -1 scaled.y4m && framekiln compare small.y4m scaled.y4m --min-psnr 40");
  }
}

TEST_F(ProresReading, DamageAndCutsAreNamedAndTheRestDecodes) {
  MakeVideo("in.y4m", "-pix_fmt yuv422p10le");
  Must("framekiln encode in.y4m -o a.icpf && framekiln encode in.y4m -o a.mov");
  Buffer bytes = ReadFile("a.mov");
  const auto last_frame = std::ranges::find_end(bytes, std::string_view("icpf")).begin() - 4;
  last_frame[156 + 8 + 2 * 12 + 1] = 0;
  WriteFile("spoiled.mov", bytes);
  EXPECT_THAT(Sh("framekiln decode spoiled.mov -o back.y4m"),
              Exits(1, "frame 4 is damaged: slice 0 at pixel (0, 0)"));
  EXPECT_EQ(Info("back.y4m")["frames"], 5);
  EXPECT_THAT(Sh("framekiln verify spoiled.mov"),
              Exits(1, "frame 4: slice 0 at pixel (0, 0): rule 6"));

  Must(
      "ffmpeg -v error -i a.mov -c copy -movflags faststart b.mov && head -c -99 b.mov > cut.mov "
      "&& head -c -99 a.icpf > cut.icpf");
  for (const std::string file : {"cut.mov", "cut.icpf"}) {
    EXPECT_THAT(Sh("framekiln decode " + file + " -fo back.y4m"), Exits(1, "cut off"));
    EXPECT_EQ(Info("back.y4m")["frames"], 4);
  }
}

}  // namespace
}  // namespace kiln::test
