// Grey and floats, which the tests of all formats cannot treat as three planes of codes.

#include <cmath>
#include <cstring>
#include <numeric>

#include "support/backends.hpp"
#include "support/coding.hpp"

namespace kiln::test {
namespace {

Image Converted(const Context& context, const Image& from, kiln_pixel_format format) {
  Image to(format, static_cast<int>(from.width), static_cast<int>(from.height));
  Check(kiln_picture_convert(context.get(), &from, &to));
  return to;
}

template <class T>
Image RgbaOf(kiln_pixel_format format, const std::vector<T>& samples) {
  Image image(format, static_cast<int>(samples.size() / 4), 1);
  std::memcpy(image.bytes().data(), samples.data(), samples.size() * sizeof(T));
  return image;
}

template <class T>
std::vector<T> SamplesOf(const Image& image) {
  std::vector<T> samples(image.bytes().size() / sizeof(T));
  std::memcpy(samples.data(), image.bytes().data(), image.bytes().size());
  return samples;
}

std::vector<uint16_t> AllWords() {
  std::vector<uint16_t> words(1 << 16);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

class Floats : public BackendTest {};
KILN_TEST_ON(InstructionSets(), Floats);

TEST_P(Floats, EveryHalfIsReadAndThoseFromZeroToOneComeBack) {
  constexpr int kOne = 0x3C00;
  constexpr int kInfinity = 0x7C00;
  const Image halves = RgbaOf(KILN_FORMAT_RGBA_HALF, AllWords());
  const auto singles = SamplesOf<float>(Converted(context_, halves, KILN_FORMAT_RGBA_FLOAT));
  const auto again = SamplesOf<uint16_t>(Converted(context_, halves, KILN_FORMAT_RGBA_HALF));
  for (int bits = 0; bits < 1 << 16; ++bits) {
    const int clamped = bits > kInfinity ? 0 : std::min(bits, kOne);
    ASSERT_EQ(again[bits], clamped);
    ASSERT_FLOAT_EQ(singles[bits], static_cast<float>(ValueOfHalf(clamped)));
  }
}

TEST_P(Floats, EveryCodeBecomesTheNearestHalf) {
  const auto halves = SamplesOf<uint16_t>(
      Converted(context_, RgbaOf(KILN_FORMAT_RGBA16, AllWords()), KILN_FORMAT_RGBA_HALF));
  for (int code = 0; code < 1 << 16; ++code) {
    const double value = ValueOfHalf(halves[code]);
    ASSERT_NEAR(value, code / 65535.0, 0.5005 * (ValueOfHalf(halves[code] + 1) - value)) << code;
  }
}

class GreyAndFloats : public BackendTest {};
KILN_TEST_ON(MainBackends(), GreyAndFloats);

TEST_P(GreyAndFloats, SinglesOutOfRangeAreClampedAndNanIsBlack) {
  const Image wild =
      RgbaOf<float>(KILN_FORMAT_RGBA_FLOAT, {NAN, -INFINITY, 7, 2, -NAN, INFINITY, -0.5, 1});
  const Image tame = RgbaOf<float>(KILN_FORMAT_RGBA_FLOAT, {0, 0, 1, 1, 0, 1, 0, 1});
  EXPECT_EQ(Converted(context_, wild, KILN_FORMAT_RGBA_FLOAT).bytes(), tame.bytes());
  const kiln_stream_info stream = Fit({.codec = KILN_CODEC_PRORES}, tame);
  EXPECT_EQ(Encode(context_, stream, wild), Encode(context_, stream, tame));
}

TEST_P(GreyAndFloats, GreyIsLumaAtFullRange) {
  const Image rgb = MakeImage(KILN_FORMAT_RGBA, 70, 34);
  Image luma(KILN_FORMAT_YUV444P, 70, 34);
  luma.color.range = KILN_RANGE_FULL;
  Check(kiln_picture_convert(context_.get(), &rgb, &luma));
  const model::Plane expected = luma.Get(0);
  const model::Planes thrice{expected, expected, expected};
  EXPECT_TRUE(Matches(Converted(context_, rgb, KILN_FORMAT_GRAY), thrice, 0));
  const Image video = Converted(context_, rgb, Planar(KILN_CHROMA_420, 12));
  EXPECT_TRUE(Matches(Converted(context_, video, KILN_FORMAT_GRAY), thrice, 1));

  for (const kiln_codec codec : {KILN_CODEC_PYROWAVE, KILN_CODEC_PRORES}) {
    const kiln_stream_info stream = Fit({.codec = codec}, video);
    const Buffer frame = Encode(context_, stream, video, 30'000);
    EXPECT_TRUE(Matches(Decode(context_, stream, frame, KILN_FORMAT_GRAY), thrice, 1));
    Decoder decoder(context_, stream);
    decoder.SetCrop({{2, 4, 60, 20}});
    Image part(KILN_FORMAT_GRAY, 60, 20);
    decoder.Decode(frame, part);
    const model::Plane cropped =
        model::MakePlane(60, 20, [&](int x, int y) { return expected(x + 2, y + 4); });
    EXPECT_TRUE(Matches(part, {cropped, cropped, cropped}, 1));
  }
}

TEST_P(GreyAndFloats, GreyIsReadAsEqualRgb) {
  const Image grey = MakeImage(KILN_FORMAT(KILN_LAYOUT_GRAY, 16), 70, 34);
  const Image rgb = Converted(context_, grey, KILN_FORMAT(KILN_LAYOUT_RGB, 16));
  EXPECT_TRUE(Matches(rgb, grey.Codes(), 0));
  for (const kiln_codec codec : {KILN_CODEC_PYROWAVE, KILN_CODEC_PRORES}) {
    const kiln_stream_info stream = Fit({.codec = codec}, grey);
    EXPECT_EQ(Encode(context_, stream, grey, 5000), Encode(context_, stream, rgb, 5000));
  }
}

}  // namespace
}  // namespace kiln::test
