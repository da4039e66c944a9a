// JPEG and EXR output, and the pixel formats that only raw output holds.

#include <cmath>
#include <cstring>

#include "support/files.hpp"
#include "tool/shell.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

class ImageOutput : public ShellTest {
 protected:
  // Three frames of one colour.
  static void MakeFlat(const std::string& color, const std::string& options) {
    Must("ffmpeg -v error -f lavfi -i color=" + color +
         ":s=1280x720,format=rgba -frames:v 3 -c:v png flat.mov");
    Must("framekiln encode flat.mov -o in.mov " + options);
  }

  // As FFmpeg reads it.
  template <class T>
  static std::vector<T> FirstPixel(const std::string& path, const std::string& format) {
    Must("ffmpeg -v error -y -i " + path + " -vf crop=1:1:0:0:exact=1 -pix_fmt " + format +
         " -f rawvideo pixel");
    const Buffer bytes = ReadFile("pixel");
    std::vector<T> samples(bytes.size() / sizeof(T));
    std::memcpy(samples.data(), bytes.data(), bytes.size());
    return samples;
  }
};

TEST_F(ImageOutput, JpegHasTheColoursOfAnHdMovie) {
  MakeFlat("0x20C040", "--profile hq");
  EXPECT_THAT(Sh("framekiln decode in.mov -o out/%02d.JPG"), Exits(0, "decoded 3 frames"));
  EXPECT_THAT(Files("out"), ElementsAre("00.JPG", "01.JPG", "02.JPG"));
  const auto pixel = FirstPixel<uint8_t>("out/02.JPG", "rgb24");
  EXPECT_THAT(std::vector<float>(pixel.begin(), pixel.end()),
              Pointwise(FloatNear(2), {0x20, 0xC0, 0x40}));
  EXPECT_THAT(Must("head -c 12 out/00.JPG"), testing::HasSubstr("JFIF"));
}

TEST_F(ImageOutput, ExrHoldsLinearLightWithPremultipliedAlpha) {
  MakeFlat("0x20C080@0.5", "--transfer srgb");
  Must("framekiln decode in.mov -o out.%d.exr");
  const auto light = [](double code) {
    return std::pow((code / 255 + 0.055) / 1.055, 2.4) * 127 / 255;
  };
  EXPECT_THAT(FirstPixel<float>("out.1.exr", "gbrapf32le"),
              Pointwise(FloatNear(0.002), {light(0xC0), light(0x80), light(0x20), 127.0 / 255}));
}

TEST_F(ImageOutput, ExrComesBackAsTheMovieThatItWas) {
  MakeVideo("source.y4m", "-pix_fmt yuv444p");
  Must("framekiln encode source.y4m -o rgb.mov && framekiln decode rgb.mov -o %d.tiff");
  Must("framekiln encode %d.tiff -o in.mov --profile 4444xq && framekiln decode in.mov -o %d.exr");
  Must("framekiln encode %d.exr -o back.mov --profile 4444xq --transfer bt709");
  EXPECT_THAT(Sh("framekiln compare in.mov back.mov --min-psnr 48"), Exits(0));
}

TEST_F(ImageOutput, ExrRefusesACurveThatHasNoOneLight) {
  MakeFlat("gray", "--transfer hlg");
  EXPECT_THAT(Sh("framekiln decode in.mov -o out/%d.exr"), Exits(1, "--transfer linear"));
  EXPECT_THAT(Files(), ElementsAre("flat.mov", "in.mov"));
  Must("framekiln decode in.mov -o out/%d.exr --transfer linear");
  EXPECT_NEAR(FirstPixel<float>("out/0.exr", "gbrapf32le")[0], 128.0 / 255, 0.002);
}

TEST_F(ImageOutput, RawOutputTakesBgrGreyAndFloats) {
  MakeFlat("0x20C040", "");
  const auto start_of = [](const std::string& format) {
    Must("framekiln decode in.mov -fo out.yuv --frames 1 --pixel-format " + format);
    return ReadFile("out.yuv");
  };
  Buffer bytes = start_of("bgr24");
  EXPECT_THAT(Buffer(bytes.begin(), bytes.begin() + 3), ElementsAre(0x40, 0xC0, 0x20));
  EXPECT_EQ(start_of("gray"), Buffer(size_t{1280} * 720, 149));
  bytes = start_of("rgbf32le");
  std::vector<float> levels(3);
  std::memcpy(levels.data(), bytes.data(), 12);
  EXPECT_THAT(levels, Pointwise(FloatNear(0.001), {0x20 / 255.0, 0xC0 / 255.0, 0x40 / 255.0}));
}

}  // namespace
}  // namespace kiln::test
