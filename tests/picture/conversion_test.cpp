#include "support/backends.hpp"
#include "support/image.hpp"

namespace kiln::test {
namespace {

class Conversion : public BackendTest {
 protected:
  void ExpectAsTheModel(const Image& from, Image& to) {
    Check(kiln_picture_convert(context_.get(), &from, &to));
    EXPECT_TRUE(Matches(to, model::Convert(from.Codes(), from.coding(), to.coding()), 0.53))
        << std::hex << "from format " << from.format << " to " << to.format;
    EXPECT_TRUE(to.GapsAreIntact());
  }
};
KILN_TEST_ON(InstructionSets(), Conversion);

TEST_P(Conversion, BetweenAnyTwoFormats) {
  for (const kiln_pixel_format from_format : ManyFormats()) {
    const Image from = MakeImage(from_format, 133, 7, Content::kNoise, 1, {3, true});
    for (const kiln_pixel_format to_format : ManyFormats()) {
      Image to(to_format, 133, 7, {.row_gap = 1});
      ExpectAsTheModel(from, to);
    }
  }
}

TEST_P(Conversion, AtEveryWidthAroundAVector) {
  for (const kiln_pixel_format format : ManyFormats()) {
    for (int width = 1; width <= 98; ++width) {
      const Image from = MakeImage(format, width, 1 + width % 3, Content::kNoise);
      Image to(format, width, 1 + width % 3, {.row_gap = 2});
      ExpectAsTheModel(from, to);
    }
  }
}

TEST_P(Conversion, BetweenAnyTwoColours) {
  std::vector<kiln_color> colors;
  for (const uint32_t matrix : {KILN_MATRIX_BT601, KILN_MATRIX_BT709, KILN_MATRIX_BT2020}) {
    for (const kiln_range range : {KILN_RANGE_LIMITED, KILN_RANGE_FULL}) {
      for (const kiln_siting siting : {KILN_SITING_LEFT, KILN_SITING_CENTER}) {
        colors.push_back({1, 1, matrix, range, siting});
      }
    }
  }
  for (const auto& [from_format, to_format] : {std::pair{KILN_FORMAT_YUV420P, KILN_FORMAT_P010},
                                               {KILN_FORMAT_NV12, KILN_FORMAT_RGBA},
                                               {KILN_FORMAT_RGBA, KILN_FORMAT_NV12},
                                               {KILN_FORMAT_V210, KILN_FORMAT_YUV420P}}) {
    Image from = MakeImage(from_format, 38, 6, Content::kNoise);
    Image to(to_format, 38, 6);
    for (const kiln_color& from_color : colors) {
      for (const kiln_color& to_color : colors) {
        from.color = from_color;
        to.color = to_color;
        ExpectAsTheModel(from, to);
      }
    }
  }
}

TEST_P(Conversion, OfALargePictureOnSeveralThreads) {
  Image to(KILN_FORMAT_YUV422P10, 1000, 601);
  ExpectAsTheModel(MakeImage(KILN_FORMAT_YUV420P, 1000, 601), to);
}

TEST_P(Conversion, KeepsAlphaOrMakesItOpaque) {
  const Image rgba = MakeImage(KILN_FORMAT_RGBA, 70, 3, Content::kNoise);
  Image deep(Planar(KILN_CHROMA_444, 16, true), 70, 3);
  Check(kiln_picture_convert(context_.get(), &rgba, &deep));
  model::Plane expected = rgba.Get(3);
  for (double& alpha : expected.values) alpha *= 257;
  EXPECT_EQ(deep.Get(3).values, expected.values);

  const Image without = MakeImage(KILN_FORMAT_NV12, 70, 3);
  Check(kiln_picture_convert(context_.get(), &without, &deep));
  EXPECT_THAT(deep.Get(3).values, testing::Each(65535));
}

}  // namespace
}  // namespace kiln::test
