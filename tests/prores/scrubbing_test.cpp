// Decoding at half and quarter size, against the model's whole decode of the low frequencies.

#include "prores/random_frame.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

using model::ProresFrame;

Image DecodeReduced(const Context& context, const Buffer& bytes, kiln_pixel_format format,
                    int reduction, std::optional<std::string>* damage = nullptr) {
  const kiln_stream_info stream = Probe(KILN_CODEC_PRORES, bytes);
  Image image(format, static_cast<int>(stream.width + reduction - 1) / reduction,
              static_cast<int>(stream.height + reduction - 1) / reduction, {3, true});
  Decoder decoder(context, stream);
  if (damage != nullptr) {
    *damage = decoder.DecodeDespiteDamage(bytes, image);
  } else {
    decoder.Decode(bytes, image);
  }
  EXPECT_TRUE(image.GapsAreIntact());
  return image;
}

ProresFrame WithoutHighFrequencies(ProresFrame frame, int reduction) {
  for (model::ProresPicture& picture : frame.pictures) {
    for (model::ProresSlice& slice : picture.slices) {
      for (int c = 0; c < 3; ++c) {
        std::vector<int> levels = model::ReadLevels(slice.strings[c], frame.BlocksOf(slice, c));
        std::fill(levels.begin() + std::ssize(levels) / (reduction * reduction), levels.end(), 0);
        slice.strings[c] = model::WriteLevels(levels);
      }
    }
  }
  return frame;
}

// Each field is averaged by itself.
model::Plane Means(const model::Plane& plane, int reduction, int fields) {
  return model::MakePlane(plane.width / reduction, plane.height / reduction, [&](int x, int y) {
    double sum = 0;
    for (int i = 0; i < reduction * reduction; ++i)
      sum += plane(x * reduction + i % reduction,
                   (y / fields * reduction + i / reduction) * fields + y % fields);
    return sum / (reduction * reduction);
  });
}

using ProresScrubbing = BackendTest;
KILN_TEST_ON(AllBackends(), ProresScrubbing);

TEST_P(ProresScrubbing, GivesTheMeansOfTheLowFrequenciesAndOfAlpha) {
  for (const ProresFrame& shape :
       {ProresFrame{.width = 248, .height = 40},
        {.width = 144, .height = 56, .interlace_mode = 2},
        {.width = 52, .height = 20, .is_444 = true, .alpha_depth = 16}}) {
    const ProresFrame frame = WithRandomSlices(shape);
    const int fields = frame.interlace_mode != 0 ? 2 : 1;
    for (const int reduction : {2, 4}) {
      const Image decoded = DecodeReduced(context_, frame.Write(), FormatOf(frame, 16), reduction);
      model::Planes expected = WithoutHighFrequencies(frame, reduction).Decode(16);
      for (model::Plane& plane : expected) plane = Means(plane, reduction, fields);
      EXPECT_TRUE(Matches(decoded, Clamped(expected, 16, 4), 0.6));
      if (frame.alpha_depth == 0) continue;
      EXPECT_THAT(decoded.Get(3).values,
                  testing::Pointwise(testing::DoubleNear(0.5),
                                     Means(frame.DecodeAlpha(), reduction, fields).values));
    }
  }
}

TEST(ProresScrubbingSizes, RoundUpInEveryFormat) {
  const Context context;
  for (const auto& [width, height] : {std::pair{1, 2}, {3, 6}, {37, 34}, {131, 66}}) {
    Image grey(KILN_FORMAT_YUV422P10, width, height);
    model::Planes codes = grey.Codes();
    for (model::Plane& plane : codes) std::ranges::fill(plane.values, 512);
    grey.SetCodes(codes);
    for (const kiln_field_order order : {KILN_PROGRESSIVE, KILN_BOTTOM_FIELD_FIRST}) {
      grey.field_order = order;
      const Buffer bytes = Encode(context, ProresStream(width, height), grey);
      for (const kiln_pixel_format format : ManyFormats()) {
        const Image whole = DecodeReduced(context, bytes, format, 1);
        for (const int reduction : {2, 4}) {
          const Image reduced = DecodeReduced(context, bytes, format, reduction);
          for (int c = 0; c < 3; ++c)
            EXPECT_THAT(reduced.Get(c).values, testing::Each(whole.Get(c)(0, 0)));
        }
      }
    }
  }
}

TEST(ProresScrubbingSizes, OthersAreRefused) {
  const Buffer bytes = WithRandomSlices({.width = 48, .height = 48}).Write();
  EXPECT_THAT([&] { DecodeReduced(Context(), bytes, KILN_FORMAT_RGBA, 3); },
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "16x16, but the stream is 48x48"));
}

TEST_P(ProresScrubbing, ReportsAndFillsASpoiledSlice) {
  ProresFrame frame = WithRandomSlices({.width = 256, .height = 48});
  frame.pictures[0].slices[2].strings[0] = model::WriteLevels(std::vector<int>(size_t{64} * 32));
  frame.pictures[0].slices[2].strings[0].resize(8);
  for (const int reduction : {2, 4}) {
    std::optional<std::string> damage;
    DecodeReduced(context_, frame.Write(), KILN_FORMAT_YUV422P10, reduction, &damage);
    EXPECT_THAT(damage, testing::Optional(testing::HasSubstr("spoiled")));
  }
}

}  // namespace
}  // namespace kiln::test
