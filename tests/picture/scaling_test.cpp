#include <random>

#include "support/backends.hpp"
#include "support/scaling.hpp"

namespace kiln::test {
namespace {

constexpr double kTolerance = 0.6;

Image Scaled(const Context& context, Image& from, kiln_rectangle crop, kiln_pixel_format format,
             int width, int height, kiln_siting siting = KILN_SITING_CENTER) {
  Image to(format, width, height, {.row_gap = 3});
  to.color.siting = siting;
  from.crop = crop;
  Check(kiln_picture_convert(context.get(), &from, &to));
  EXPECT_TRUE(to.GapsAreIntact());
  return to;
}

// Noise of little alpha would be mostly the rounding of its weights.
Image Source(kiln_pixel_format format, int width, int height) {
  Image image = MakeImage(format, width, height, Content::kNoise, 1, {5, true});
  if (image.has_alpha() && image.MaxCode(3) > 3)
    image.Set(3, MakeImage(format, width, height).Get(3));
  if (image.has_alpha() && image.MaxCode(3) == 3)
    image.Set(3, model::MakePlane(width, height, [](int x, int y) { return 2 + (x + y / 2) % 2; }));
  return image;
}

class Scaler : public BackendTest {};
KILN_TEST_ON(InstructionSets(), Scaler);

TEST_P(Scaler, BetweenAnyTwoFormatsIsAsTheModel) {
  constexpr kiln_rectangle kCrop{101, 3, 45, 12};
  for (const kiln_pixel_format from_format : ManyFormats()) {
    Image from = Source(from_format, 149, 17);
    for (const kiln_pixel_format format : ManyFormats())
      EXPECT_TRUE(
          IsScaledFrom(Scaled(context_, from, kCrop, format, 19, 7), from, kCrop, kTolerance));
  }
}

TEST_P(Scaler, AtAnyRatioSitingAndFieldOrderIsAsTheModel) {
  std::mt19937 random(5);
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  const auto side = [&] { return 1 + static_cast<int>(below(below(3) == 0 ? 6 : 140)); };
  const auto format = [&] {
    return Planar(static_cast<kiln_chroma>(below(3)), 8 + 4 * static_cast<int>(below(3)),
                  below(3) == 0);
  };
  const auto siting = [&] { return below(2) == 0 ? KILN_SITING_LEFT : KILN_SITING_CENTER; };
  for (int round = 0; round < 300; ++round) {
    const int width = side();
    const int height = side();
    Image from = Source(format(), width, height);
    from.color.siting = siting();
    if (height > 2 && below(3) == 0) from.field_order = KILN_TOP_FIELD_FIRST;
    kiln_rectangle crop{below(width), below(height)};
    crop.width = 1 + below(width - crop.x);
    crop.height = 1 + below(height - crop.y);
    const int columns = below(4) == 0 ? static_cast<int>(crop.width) : side();
    const int rows = below(4) == 0 ? static_cast<int>(crop.height) : side();
    if (columns == width && rows == height) continue;
    const kiln_pixel_format to_format = format();
    ASSERT_TRUE(IsScaledFrom(Scaled(context_, from, crop, to_format, columns, rows, siting()), from,
                             crop, kTolerance))
        << round;
  }
}

TEST_P(Scaler, GivesTheSameBytesOnEveryInstructionSetAndAnyThreads) {
  const Context reference = ContextFor(InstructionSets().back(), 1);
  for (const kiln_pixel_format format : {KILN_FORMAT_YUV420P, KILN_FORMAT_RGBA16}) {
    Image from = MakeImage(format, 900, 500, Content::kNoise);
    for (const auto& [width, height] : {std::pair{600, 333}, {1001, 700}, {70, 40}}) {
      const auto bytes_on = [&](const Context& context) {
        return Scaled(context, from, {1, 2, 890, 497}, KILN_FORMAT_RGBA_FLOAT, width, height)
            .bytes();
      };
      EXPECT_TRUE(bytes_on(context_) == bytes_on(reference)) << width;
    }
  }
}

TEST(Scaling, CroppingAloneKeepsEverySample) {
  Image from = MakeImage(Planar(KILN_CHROMA_420, 16, true), 300, 40, Content::kNoise);
  const Image to = Scaled(Context(), from, {198, 6, 100, 30}, from.format, 100, 30);
  for (int c = 0; c < 4; ++c) {
    const int shift = c == 1 || c == 2 ? 1 : 0;
    const model::Plane whole = from.Get(c);
    EXPECT_EQ(to.Get(c).values, model::MakePlane(100 >> shift, 30 >> shift, [&](int x, int y) {
                                  return whole(x + (198 >> shift), y + (6 >> shift));
                                }).values);
  }
}

TEST(Scaling, NothingOutsideTheCropShows) {
  Image from(KILN_FORMAT_GRAY, 64, 64);
  from.Set(0, model::MakePlane(64, 64, [](int x, int y) { return x >= 8 && y < 50 ? 200 : 0; }));
  EXPECT_THAT(Scaled(Context(), from, {8, 0, 56, 50}, from.format, 30, 90).Get(0).values,
              testing::Each(200));
}

TEST(Scaling, FieldsDoNotMix) {
  Image from(KILN_FORMAT_YUV420P, 48, 96);
  from.field_order = KILN_BOTTOM_FIELD_FIRST;
  const auto stripes = [](const model::Plane& size) {
    return model::MakePlane(size.width, size.height,
                            [](int, int y) { return y % 2 == 0 ? 60 : 180; });
  };
  for (int c = 0; c < 3; ++c) from.Set(c, stripes(from.Get(c)));
  for (const int height : {40, 200}) {
    const Image to = Scaled(Context(), from, {0, 0, 48, 96}, KILN_FORMAT_YUV444P, 20, height);
    EXPECT_EQ(to.field_order, KILN_BOTTOM_FIELD_FIRST);
    for (int c = 0; c < 3; ++c) EXPECT_EQ(to.Get(c).values, stripes(to.Get(c)).values);
  }
}

TEST(Scaling, ChromaStaysWhereItWas) {
  // Luma and chroma both hold the position of their sites, which a ramp keeps under any filter.
  for (const kiln_siting siting : {KILN_SITING_LEFT, KILN_SITING_CENTER}) {
    Image from(Planar(KILN_CHROMA_420, 16), 240, 8);
    from.color.siting = siting;
    const double site = siting == KILN_SITING_LEFT ? 0.5 : 1;
    from.Set(0, model::MakePlane(240, 8, [](int x, int) { return 200 * (x + 0.5); }));
    from.Set(1, model::MakePlane(120, 4, [&](int x, int) { return 200 * (2 * x + site); }));
    const Image to = Scaled(Context(), from, {0, 0, 240, 8}, Planar(KILN_CHROMA_422, 16), 60, 8,
                            KILN_SITING_LEFT);
    EXPECT_NEAR(to.Get(0)(30, 4), 200 * 4 * 30.5, 1);
    EXPECT_NEAR(to.Get(1)(15, 4), to.Get(0)(30, 4), 5);
  }
}

TEST(Scaling, TransparentBlackLeavesNoFringe) {
  Image from(KILN_FORMAT_RGBA, 90, 90);
  for (int c = 0; c < 4; ++c) {
    from.Set(c, model::MakePlane(90, 90, [&](int x, int y) {
               return std::hypot(x - 45, y - 45) < 30 ? (c == 3 ? 255 : 230) : 0;
             }));
  }
  for (const int side : {37, 200}) {
    const Image to = Scaled(Context(), from, {0, 0, 90, 90}, KILN_FORMAT_RGBA, side, side);
    const model::Plane alpha = to.Get(3);
    const model::Plane green = to.Get(1);
    int edge_pixels = 0;
    for (size_t i = 0; i < alpha.values.size(); ++i) {
      if (alpha.values[i] < 2) continue;
      edge_pixels += alpha.values[i] < 200 ? 1 : 0;
      ASSERT_EQ(green.values[i], 230) << "under an alpha of " << alpha.values[i];
    }
    EXPECT_GT(edge_pixels, 50);
  }
}

TEST(Scaling, RefusesACropOutsideThePictureAndAnotherSizeWithoutOne) {
  Image from = MakeImage(KILN_FORMAT_NV12, 64, 48);
  const auto scaling = [&](kiln_rectangle crop) {
    return [&, crop] { Scaled(Context(), from, crop, from.format, 32, 24); };
  };
  EXPECT_THAT(scaling({}), FailsWith(KILN_ERROR_INVALID_ARGUMENT, "scaling needs a crop"));
  EXPECT_THAT(scaling({4, 4, 0, 9}), FailsWith(KILN_ERROR_INVALID_ARGUMENT, "0x9 is empty"));
  EXPECT_THAT(
      scaling({1, 0, 64, 48}),
      FailsWith(KILN_ERROR_INVALID_ARGUMENT, "64x48+1+0 does not lie inside a picture of 64x48"));
  EXPECT_THAT(scaling({0, UINT32_MAX, 8, 8}),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "does not lie inside"));
}

}  // namespace
}  // namespace kiln::test
