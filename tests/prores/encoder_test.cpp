// The encoder, judged by the model's strict parser and its own transform.

#include <numbers>

#include "prores/random_frame.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

using model::ProresFrame;
using testing::Each;
using testing::IsEmpty;

constexpr kiln_pixel_format kYuva444p12 = Planar(KILN_CHROMA_444, 12, true);

class ProresEncoders : public BackendTest {
 protected:
  static std::vector<kiln_effort> Efforts() {
    if (GetParam() == kVulkan) return {KILN_EFFORT_DEFAULT};
    return {KILN_EFFORT_DEFAULT, KILN_EFFORT_BEST};
  }
};
KILN_TEST_ON(MainBackends(), ProresEncoders);

// With more room than any picture needs.
Buffer EncodeFinely(const Context& context, const kiln_stream_info& stream, const Image& source,
                    kiln_encoder_options options = {}) {
  Encoder encoder(context, stream, options);
  return Encode(encoder, source, encoder.Describe().max_frame_size);
}

TEST(ProresEncoder, MeetsEachProfilesNominalSizeWithinATenthOfAPercent) {
  const Image source = MakeImage(KILN_FORMAT_YUV422P10, 720, 486, Content::kNoise);
  constexpr int kBitsPerMacroblock[] = {184, 417, 601, 900, 1349, 2024};
  double coarser = 0;
  for (int profile = KILN_PROFILE_PROXY; profile <= KILN_PROFILE_4444_XQ; ++profile) {
    const kiln_stream_info stream = ProresStream(720, 486, static_cast<kiln_profile>(profile));
    const Buffer bytes = Encode(Context(), stream, source);
    const double nominal = 45 * 31 * 1.7 * kBitsPerMacroblock[profile - 1] / 8;
    EXPECT_NEAR(static_cast<double>(bytes.size()) / nominal, 0.9995, 0.0005);
    EXPECT_THAT(Verify(Context(), stream, bytes), IsEmpty());

    const ProresFrame frame = ProresFrame::Parse(bytes);
    EXPECT_EQ(frame.is_444, profile >= KILN_PROFILE_4444);
    const double psnr = Psnr(frame.Decode(10)[0], source.Get(0), 10);
    EXPECT_GT(psnr, coarser);
    coarser = psnr;
  }
}

TEST(ProresEncoder, NominalSizesFollowTheFrameSize) {
  const auto nominal = [](int width, int height) {
    return Encoder(Context(), ProresStream(width, height)).Describe().default_budget;
  };
  EXPECT_EQ(nominal(1920, 1080), 918'000);
  EXPECT_EQ(nominal(3840, 2160), 3'645'000);
  EXPECT_EQ(nominal(1280, 720), 461'700);
  EXPECT_EQ(nominal(960, 720), 394'875);
  EXPECT_EQ(nominal(1, 1), 1024);
}

TEST_P(ProresEncoders, KeepsEveryBudgetFromTheSmallestUp) {
  Image noise = MakeImage(kYuva444p12, 200, 50, Content::kNoise);
  for (const kiln_field_order order : {KILN_PROGRESSIVE, KILN_TOP_FIELD_FIRST}) {
    noise.field_order = order;
    const kiln_stream_info stream = ProresStream(200, 50, KILN_PROFILE_4444_XQ);
    Encoder encoder(context_, stream,
                    {.effort = order == KILN_PROGRESSIVE ? Efforts().back() : KILN_EFFORT_DEFAULT});
    const size_t smallest = encoder.Describe().min_frame_size;
    for (size_t budget = smallest; budget < 60'000; budget += 1 + (budget - smallest) / 5) {
      const Buffer bytes = Encode(encoder, noise, budget);
      EXPECT_LE(bytes.size(), budget);
      EXPECT_THAT(Verify(Context(), Probe(KILN_CODEC_PRORES, bytes), bytes), IsEmpty());
    }
    EXPECT_THAT([&] { Encode(encoder, noise, smallest - 1); },
                FailsWith(KILN_ERROR_INVALID_ARGUMENT, std::to_string(smallest)));
  }
}

TEST_P(ProresEncoders, KeepsExtremePicturesInsideTheTransformsRange) {
  Image extreme(Planar(KILN_CHROMA_444, 16), 256, 16);
  // Each block is the sign of one basis function, or its opposite.
  const auto wave = [](int frequency, int at) {
    return std::cos((2 * (at % 8) + 1) * frequency * std::numbers::pi / 16);
  };
  for (int c = 0; c < 3; ++c) {
    extreme.Set(c, model::MakePlane(256, 16, [&](int x, int y) {
                  return (wave(x / 8 % 8, x) * wave(x / 64 + y / 8 * 4, y) > 0) == (c == 0) ? 65535
                                                                                            : 0;
                }));
  }
  for (const kiln_profile profile : {KILN_PROFILE_PROXY, KILN_PROFILE_4444_XQ}) {
    for (const kiln_effort effort : Efforts()) {
      Encoder encoder(context_, ProresStream(256, 16, profile), {.effort = effort});
      for (size_t budget = 300; budget < 20'000; budget += budget / 20) {
        const Buffer bytes = Encode(encoder, extreme, budget);
        EXPECT_THAT(Verify(Context(), Probe(KILN_CODEC_PRORES, bytes), bytes), IsEmpty());
      }
    }
  }
}

double PsnrOfAllPlanes(const Image& a, const Image& b) {
  const auto samples = [](const Image& image) {
    model::Plane all(0, 1);
    for (const model::Plane& plane : image.Codes())
      all.values.insert(all.values.end(), plane.values.begin(), plane.values.end());
    all.width = static_cast<int>(all.values.size());
    return all;
  };
  return Psnr(samples(a), samples(b), 10);
}

TEST(ProresEncoder, TheBestEffortGivesABetterPictureInTheSameBytes) {
  const Image source = MakeImage(KILN_FORMAT_YUV422P10, 640, 360);
  for (const kiln_profile profile : {KILN_PROFILE_PROXY, KILN_PROFILE_LT, KILN_PROFILE_HQ}) {
    const kiln_stream_info stream = ProresStream(640, 360, profile);
    const auto psnr = [&](kiln_effort effort) {
      const Buffer bytes = Encode(Context(), stream, source, 0, {.effort = effort});
      EXPECT_THAT(Verify(Context(), stream, bytes), IsEmpty());
      return PsnrOfAllPlanes(Decode(Context(), stream, bytes, source.format), source);
    };
    EXPECT_GT(psnr(KILN_EFFORT_BEST), psnr(KILN_EFFORT_DEFAULT)) << profile;
  }
}

TEST(ProresEncoder, TenGenerationsLoseUnderHalfADecibel) {
  const Image source = MakeImage(KILN_FORMAT_YUV422P10, 640, 360);
  const kiln_stream_info stream = ProresStream(640, 360, KILN_PROFILE_HQ);
  const auto round_trip = [&](const Image& picture) {
    return Decode(Context(), stream, Encode(Context(), stream, picture), source.format);
  };
  Image picture = round_trip(source);
  const double first = PsnrOfAllPlanes(picture, source);
  for (int generation = 2; generation <= 10; ++generation) picture = round_trip(picture);
  EXPECT_GT(PsnrOfAllPlanes(picture, source), first - 0.5);
}

TEST_P(ProresEncoders, KeepsTwelveBitsAtAnySizeSliceWidthAndFieldOrder) {
  uint32_t turn = 0;
  for (const auto& [width, height] : {std::pair{1, 1}, {17, 2}, {70, 38}, {333, 66}, {30, 290}}) {
    for (const uint32_t slice_width : {1, 2, 4, 8}) {
      Image source =
          MakeImage(Planar(KILN_CHROMA_444, 12), width, height, Content::kScene, 1, {3, true});
      if (height % 2 == 0) source.field_order = static_cast<kiln_field_order>(++turn % 3);
      const ProresFrame frame = ProresFrame::Parse(
          EncodeFinely(context_, ProresStream(width, height, KILN_PROFILE_4444_XQ), source,
                       {.slice_width = slice_width}));
      EXPECT_EQ(frame.interlace_mode, source.field_order);
      EXPECT_EQ(frame.pictures[0].slice_width, slice_width);
      // Rounding to 10 bits alone would give 71 dB. A few samples are too few to tell.
      if (width * height > 1000) {
        EXPECT_GT(Psnr(frame.Decode(12)[0], source.Get(0), 12), 74);
      }
      EXPECT_TRUE(Matches(source, frame.Decode(12), 7));
    }
  }
}

TEST_P(ProresEncoders, ConvertsEveryFormatAsTheModelDoes) {
  int turn = 0;
  for (const kiln_profile profile : {KILN_PROFILE_HQ, KILN_PROFILE_4444}) {
    for (const kiln_pixel_format format : ManyFormats()) {
      Image source = MakeImage(format, 67, 37, Content::kScene, 1, {1, true});
      source.color = {9, 18, 9, ++turn % 3 == 0 ? KILN_RANGE_FULL : KILN_RANGE_LIMITED,
                      turn % 4 == 0 ? KILN_SITING_CENTER : KILN_SITING_LEFT};
      const ProresFrame frame =
          ProresFrame::Parse(EncodeFinely(context_, ProresStream(67, 37, profile), source));
      EXPECT_THAT(frame.color, testing::ElementsAre(9, 18, 9));
      Image decoded(FormatOf(frame, 12), 67, 37);
      decoded.color = {9, 18, 9, KILN_RANGE_LIMITED, KILN_SITING_LEFT};
      decoded.SetCodes(frame.Decode(12));
      EXPECT_TRUE(
          Matches(decoded, model::Convert(source.Codes(), source.coding(), decoded.coding()), 8))
          << std::hex << format;
    }
  }
}

TEST_P(ProresEncoders, CodesAlphaLosslesslyOnTopOfTheBudget) {
  std::mt19937 random(1);
  for (const auto& [depth, alpha_depth] :
       {std::pair{8, 8U}, {8, 16U}, {10, 16U}, {12, 16U}, {16, 16U}}) {
    for (const Content content : {Content::kScene, Content::kNoise}) {
      Image source = MakeImage(Planar(KILN_CHROMA_444, depth, true), 200, 70, content);
      source.field_order = KILN_BOTTOM_FIELD_FIRST;
      const std::vector<int> matte = RandomAlpha(size_t{200} * 70, depth, random);
      if (content == Content::kScene)
        source.Set(3, model::MakePlane(200, 70, [&](int x, int y) { return matte[200 * y + x]; }));

      const kiln_stream_info stream = ProresStream(200, 70, KILN_PROFILE_4444, alpha_depth);
      const Buffer bytes = Encode(context_, stream, source, 5000);
      EXPECT_EQ(Decode(Context(), stream, bytes, source.format).Get(3).values,
                source.Get(3).values);
      ProresFrame frame = ProresFrame::Parse(bytes);
      EXPECT_NO_THROW(std::ignore = frame.DecodeAlpha());
      for (model::ProresPicture& picture : frame.pictures) {
        for (model::ProresSlice& slice : picture.slices) slice.strings[3].clear();
      }
      EXPECT_THAT(frame.Write().size(), testing::AllOf(testing::Le(5000), testing::Gt(4900)));
    }
  }
}

TEST_P(ProresEncoders, WritesTheWorkedAlphaStrings) {
  const auto alpha_of = [&](const Image& source, uint32_t depth) {
    const kiln_stream_info stream =
        ProresStream(static_cast<int>(source.width), 16, KILN_PROFILE_4444, depth);
    return model::BytesOf(
        ProresFrame::Parse(Encode(context_, stream, source)).pictures[0].slices[0].strings[3]);
  };
  Image small = MakeImage(KILN_FORMAT_RGBA, 16, 16);
  model::Plane alpha(16, 16);
  std::fill_n(alpha.values.begin(), 20, 255);
  alpha.values[20] = 250;
  alpha.values[255] = 1;
  small.Set(3, alpha);
  EXPECT_EQ(alpha_of(small, 8), (Buffer{0x80, 0x00, 0x09, 0xA7, 0x06, 0x00, 0xE9, 0x04}));
  EXPECT_EQ(alpha_of(MakeImage(KILN_FORMAT_NV12, 128, 16), 16),
            (Buffer{0x80, 0x00, 0x03, 0xFF, 0x80}));
  Image clear = MakeImage(kYuva444p12, 128, 16);
  clear.Set(3, {128, 16});
  EXPECT_EQ(alpha_of(clear, 16), (Buffer{0x00, 0x07, 0xFF}));
}

TEST_P(ProresEncoders, StoresTheMatricesAndCodesThatWereAskedFor) {
  const Image source = MakeImage(KILN_FORMAT_YUV422P10, 720, 32);
  kiln_stream_info stream = ProresStream(720, 32, KILN_PROFILE_PROXY);
  stream.rate_numerator = 24000;
  stream.rate_denominator = 1001;
  stream.aspect_numerator = stream.aspect_denominator = 2;
  const ProresFrame apples = ProresFrame::Parse(EncodeFinely(context_, stream, source));
  EXPECT_EQ(apples.aspect_and_rate, 0x11);
  EXPECT_THAT((std::array{apples.weights[0].value()[6], apples.weights[1].value()[6]}),
              testing::ElementsAre(15, 63));

  std::array<uint8_t, 64> own{};
  for (size_t i = 0; i < own.size(); ++i) own[i] = static_cast<uint8_t>(3 + i % 5);
  const ProresFrame mixed = ProresFrame::Parse(
      EncodeFinely(context_, stream, source, {.flat_weights = 1, .chroma_weights = own.data()}));
  EXPECT_THAT(mixed.weights[0].value(), Each(4));
  EXPECT_THAT(mixed.weights[1].value(), testing::ElementsAreArray(own));
  EXPECT_GT(Psnr(mixed.Decode(10)[0], source.Get(0), 10), 68);
}

TEST(ProresEncoder, RefusesWhatItCannotWriteWell) {
  Image odd = MakeImage(KILN_FORMAT_YUV422P10, 16, 33);
  odd.field_order = KILN_TOP_FIELD_FIRST;
  EXPECT_THAT([&] { Encode(Context(), ProresStream(16, 33), odd); },
              FailsWith(KILN_ERROR_UNSUPPORTED, "even height, not 33"));
  const auto making = [](kiln_stream_info stream, kiln_encoder_options options = {}) {
    return [=] { Encoder(Context(), stream, options); };
  };
  const std::array<uint8_t, 64> zeros{};
  EXPECT_THAT(making(ProresStream(16, 16, KILN_PROFILE_HQ, 8)),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "holds no alpha"));
  EXPECT_THAT(making(ProresStream(16, 16), {.slice_width = 3}),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "not 3"));
  EXPECT_THAT(making(ProresStream(16, 16), {.luma_weights = zeros.data()}),
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "2 to 63"));
}

TEST(ProresEncoderOnVulkan, RefusesTheBestEffort) {
  EXPECT_THAT(
      [] { Encoder(ContextFor(kVulkan), ProresStream(16, 16), {.effort = KILN_EFFORT_BEST}); },
      FailsWith(KILN_ERROR_UNSUPPORTED, "on the CPU"));
}

TEST(ProresEncoderOnVulkan, FillsEachProfilesSizeWithinATenthOfADecibelOfTheCpu) {
  const Context gpu = ContextFor(kVulkan);
  Image source = MakeImage(KILN_FORMAT_YUV422P10, 400, 144);
  for (int profile = KILN_PROFILE_PROXY; profile <= KILN_PROFILE_4444_XQ; ++profile) {
    source.field_order = static_cast<kiln_field_order>(profile % 3);
    kiln_stream_info stream = ProresStream(400, 144, static_cast<kiln_profile>(profile));
    stream.field_order = source.field_order;
    const auto psnr = [&](const Buffer& bytes) {
      return PsnrOfAllPlanes(Decode(Context(), stream, bytes, source.format), source);
    };
    const Buffer on_cpu = Encode(Context(), stream, source);
    const Buffer on_gpu = Encode(gpu, stream, source);
    EXPECT_THAT(Verify(gpu, stream, on_gpu), IsEmpty());
    EXPECT_LE(on_gpu.size(), Encoder(gpu, stream).Describe().default_budget);
    EXPECT_GT(on_gpu.size(), on_cpu.size() * 99 / 100);
    EXPECT_NEAR(psnr(on_gpu), psnr(on_cpu), 0.1) << profile;
  }
}

// The sample takes slices 3, 10, 17 and so on. Here only those are flat, or only those are busy.
TEST(ProresEncoderOnVulkan, FillsTheBudgetWhenItsSampleMisleads) {
  const Context gpu = ContextFor(kVulkan);
  const kiln_stream_info stream = ProresStream(448, 400, KILN_PROFILE_HQ);
  for (const bool is_sample_flat : {false, true}) {
    Image source = MakeImage(KILN_FORMAT_YUV422P10, 448, 400, Content::kNoise);
    for (int c = 0; c < 3; ++c) {
      const model::Plane noise = source.Get(c);
      source.Set(c, model::MakePlane(noise.width, noise.height, [&](int x, int y) {
                   return (x * 28 / noise.width % 7 == 3) == is_sample_flat ? 512 : noise(x, y);
                 }));
    }
    const Buffer bytes = Encode(gpu, stream, source, 40'000, {.slice_width = 1});
    EXPECT_THAT(bytes.size(), testing::AllOf(testing::Le(40'000), testing::Gt(39'900)));
    const Buffer on_cpu = Encode(Context(), stream, source, 40'000, {.slice_width = 1});
    EXPECT_NEAR(PsnrOfAllPlanes(Decode(Context(), stream, bytes, source.format), source),
                PsnrOfAllPlanes(Decode(Context(), stream, on_cpu, source.format), source), 0.1);
  }
}

TEST(ProresEncoderOnVulkan, KeepsTheFieldsOf420ApartAsTheCpuDoes) {
  const Context gpu = ContextFor(kVulkan);
  for (const int height : {4, 6, 34}) {
    Image source = MakeImage(KILN_FORMAT_NV12, 40, height, Content::kNoise);
    source.field_order = KILN_BOTTOM_FIELD_FIRST;
    const kiln_stream_info stream = ProresStream(40, height);
    const auto round_trip = [&](const Context& context) {
      return Decode(Context(), stream, EncodeFinely(context, stream, source),
                    KILN_FORMAT_YUV422P10);
    };
    EXPECT_TRUE(Matches(round_trip(gpu), round_trip(Context()).Codes(), 2)) << height;
  }
}

TEST(ProresEncoder, GivesTheSameBytesWhateverTheInstructionSetThreadsOrEarlierFrames) {
  Image earlier = MakeImage(KILN_FORMAT_RGBA, 630, 250, Content::kNoise);
  earlier.field_order = KILN_TOP_FIELD_FIRST;
  for (const auto& [format, profile, alpha_depth] :
       {std::tuple{KILN_FORMAT_YUV422P10, KILN_PROFILE_PROXY, 0U},
        {KILN_FORMAT_NV12, KILN_PROFILE_HQ, 0U},
        {KILN_FORMAT_RGBA16, KILN_PROFILE_4444_XQ, 16U}}) {
    const Image source = MakeImage(format, 630, 250);
    const kiln_stream_info stream = ProresStream(630, 250, profile, alpha_depth);
    for (const kiln_encoder_options options :
         {kiln_encoder_options{}, {.effort = KILN_EFFORT_BEST}, {.slice_width = 1}}) {
      const Buffer expected = Encode(Context({.threads = 1}), stream, source, 0, options);
      uint32_t threads = 1;
      for (const std::string& name : InstructionSets()) {
        Encoder encoder(ContextFor(name, ++threads), stream, options);
        Encode(encoder, earlier);
        EXPECT_TRUE(Encode(encoder, source, 0, 0x11) == expected) << name;
      }
    }
  }
}

}  // namespace
}  // namespace kiln::test
