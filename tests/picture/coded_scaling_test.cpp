// Cropping and scaling inside the decoders and the encoders, on every back end.

#include "support/backends.hpp"
#include "support/coding.hpp"
#include "support/scaling.hpp"

namespace kiln::test {
namespace {

constexpr int kWidth = 400;
constexpr int kHeight = 272;
constexpr kiln_rectangle kWhole{0, 0, kWidth, kHeight};

struct Case {
  kiln_rectangle crop;
  int width;
  int height;
  int reduction = 1;  // That ProRes is expected to start from.
};

constexpr Case kCases[] = {{kWhole, 300, 200},
                           {kWhole, 134, 90, 2},
                           {kWhole, 200, 136, 2},
                           {kWhole, 22, 14, 4},
                           {{33, 51, 301, 160}, 70, 38, 4},
                           {{202, 100, 150, 140}, 150, 140},
                           {{5, 7, 90, 60}, 530, 290}};

kiln_stream_info StreamFor(kiln_codec codec, const Image& picture, int width, int height,
                           kiln_profile profile = KILN_PROFILE_UNKNOWN) {
  auto stream = Sized<kiln_stream_info>({.codec = codec,
                                         .width = static_cast<uint32_t>(width),
                                         .height = static_cast<uint32_t>(height),
                                         .profile = profile});
  Check(kiln_stream_fit(&stream, &picture));
  return stream;
}

class CodedScaling : public BackendTest {
 protected:
  // What the scaler starts from is the decoder's own picture at 16 bits, so that is the model's.
  void ExpectDecodesAsTheModel(const kiln_stream_info& stream, const Buffer& frame,
                               const std::vector<kiln_pixel_format>& formats) {
    const bool is_prores = stream.codec == KILN_CODEC_PRORES;
    Decoder decoder(context_, stream);
    for (const Case& each : kCases) {
      const int reduction = is_prores ? each.reduction : 1;
      Image whole(Planar(stream.chroma, 16, stream.alpha_depth != 0), kWidth / reduction,
                  kHeight / reduction);
      decoder.SetCrop(std::nullopt);
      decoder.Decode(frame, whole);
      decoder.SetCrop(each.crop);
      for (const kiln_pixel_format format : formats) {
        Image scaled(format, each.width, each.height, {.row_gap = 2});
        decoder.Decode(frame, scaled);
        const model::Coding coding = scaled.coding();
        const int reserved = !is_prores || coding.is_rgb ? 0 : coding.depth >= 10 ? 4 : 1;
        EXPECT_TRUE(IsScaledFrom(scaled, whole, each.crop, 1, reduction, reserved));
        EXPECT_TRUE(scaled.GapsAreIntact());
      }
    }
  }

  // With bytes to spare, the frame is the scaled picture up to the codec's own small error.
  void ExpectEncodesAsTheModel(kiln_codec codec, Image picture, double tolerance,
                               kiln_profile profile = KILN_PROFILE_UNKNOWN) {
    for (const Case& each : kCases) {
      picture.crop = each.crop;
      const kiln_stream_info stream = StreamFor(codec, picture, each.width, each.height, profile);
      Encoder encoder(context_, stream, {.flat_weights = codec == KILN_CODEC_PRORES ? 1U : 0U});
      const kiln_encoder_info sizes = encoder.Describe();
      const Buffer frame = Encode(encoder, picture, sizes.max_frame_size - sizes.max_alpha_size);
      const Image decoded =
          Decode(Context(), stream, frame, Planar(stream.chroma, 8, stream.alpha_depth != 0));
      EXPECT_TRUE(IsScaledFrom(decoded, picture, each.crop, tolerance));
    }
  }

  static Image Scene(kiln_pixel_format format, kiln_field_order order = KILN_PROGRESSIVE) {
    Image image = MakeImage(format, kWidth, kHeight);
    image.field_order = order;
    return image;
  }

  static std::pair<kiln_stream_info, Buffer> Coded(kiln_codec codec, const Image& picture) {
    const kiln_stream_info stream = StreamFor(codec, picture, 0, 0);
    return {stream, Encode(Context(), stream, picture)};
  }
};
KILN_TEST_ON(MainBackends(), CodedScaling);

TEST_P(CodedScaling, ProresDecodes) {
  const auto [stream, frame] = Coded(KILN_CODEC_PRORES, Scene(KILN_FORMAT_YUV422P10));
  ExpectDecodesAsTheModel(stream, frame,
                          {KILN_FORMAT_YUV422P10, KILN_FORMAT_NV12, KILN_FORMAT_BGRA});
}

TEST_P(CodedScaling, ProresDecodesFields) {
  const auto [stream, frame] =
      Coded(KILN_CODEC_PRORES, Scene(KILN_FORMAT_YUV422P10, KILN_BOTTOM_FIELD_FIRST));
  ExpectDecodesAsTheModel(stream, frame, {KILN_FORMAT_V210, KILN_FORMAT_YUV420P});
}

TEST_P(CodedScaling, ProresDecodesAlpha) {
  const auto [stream, frame] = Coded(KILN_CODEC_PRORES, Scene(Planar(KILN_CHROMA_444, 16, true)));
  ExpectDecodesAsTheModel(stream, frame,
                          {KILN_FORMAT_RGBA, Planar(KILN_CHROMA_420, 12, true), KILN_FORMAT_UYVY});
}

TEST_P(CodedScaling, ProresFillsInSpoiledSlicesFirst) {
  auto [stream, frame] = Coded(KILN_CODEC_PRORES, Scene(KILN_FORMAT_YUV422P10));
  std::fill_n(&frame[frame.size() * 3 / 10], frame.size() / 6, 0);
  Decoder decoder(context_, stream);
  Image half(Planar(KILN_CHROMA_422, 16), kWidth / 2, kHeight / 2);
  const auto damage = decoder.DecodeDespiteDamage(frame, half);
  ASSERT_TRUE(damage);
  decoder.SetCrop(kWhole);
  Image scaled(KILN_FORMAT_YUV444P, 150, 100);
  EXPECT_EQ(decoder.DecodeDespiteDamage(frame, scaled), damage);
  EXPECT_TRUE(IsScaledFrom(scaled, half, kWhole, 1, 2, 1));
}

TEST_P(CodedScaling, PyrowaveDecodes) {
  for (const kiln_pixel_format format : {KILN_FORMAT_YUV420P, KILN_FORMAT_YUV444P}) {
    auto [stream, frame] = Coded(KILN_CODEC_PYROWAVE, Scene(format));
    stream.bit_depth = 16;
    ExpectDecodesAsTheModel(stream, frame, {KILN_FORMAT_P010, KILN_FORMAT(KILN_LAYOUT_BGR, 8)});
  }
}

TEST_P(CodedScaling, ProresEncodes) {
  ExpectEncodesAsTheModel(KILN_CODEC_PRORES, Scene(KILN_FORMAT_NV12), 1);
  ExpectEncodesAsTheModel(KILN_CODEC_PRORES, Scene(KILN_FORMAT_V210, KILN_TOP_FIELD_FIRST), 1);
  ExpectEncodesAsTheModel(KILN_CODEC_PRORES, Scene(KILN_FORMAT_RGBA), 1);
  ExpectEncodesAsTheModel(KILN_CODEC_PRORES, Scene(KILN_FORMAT(KILN_LAYOUT_BGR_FLOAT, 32)), 1,
                          KILN_PROFILE_HQ);
}

TEST_P(CodedScaling, ProresClampsTheOvershootOfAHardMatte) {
  Image picture = MakeImage(KILN_FORMAT_RGBA, 64, 16);
  picture.Set(3, model::MakePlane(64, 16, [](int x, int) { return x < 30 ? 255 : 0; }));
  picture.crop = {0, 0, 64, 16};
  const kiln_stream_info stream = StreamFor(KILN_CODEC_PRORES, picture, 100, 16);
  const Buffer frame = Encode(context_, stream, picture);
  Verify(context_, stream, frame);
  const model::Plane alpha = Decode(context_, stream, frame, KILN_FORMAT_RGBA).Get(3);
  for (int x = 0; x < 45; ++x) EXPECT_GT(alpha(x, 8), 240) << x;
}

TEST_P(CodedScaling, PyrowaveEncodes) {
  ExpectEncodesAsTheModel(KILN_CODEC_PYROWAVE, Scene(KILN_FORMAT_P010, KILN_TOP_FIELD_FIRST), 1);
  ExpectEncodesAsTheModel(KILN_CODEC_PYROWAVE, Scene(KILN_FORMAT_RGBA16), 1);
}

TEST_P(CodedScaling, AnEncoderTakesAnotherCropAndSizeWithEachPicture) {
  for (const kiln_codec codec : {KILN_CODEC_PYROWAVE, KILN_CODEC_PRORES}) {
    const Image plain = MakeImage(KILN_FORMAT_YUV420P, 96, 64);
    const kiln_stream_info stream = StreamFor(codec, plain, 0, 0);
    Encoder encoder(context_, stream);
    for (const int side : {40, 700, 130}) {
      Image picture = MakeImage(KILN_FORMAT_BGRA, side, side);
      picture.crop = {2, 1, picture.width - 2, picture.height - 4};
      EXPECT_EQ(Encode(encoder, plain, 9000).size(), Encode(context_, stream, plain, 9000).size());
      const Image again = Decode(Context(), stream, Encode(encoder, picture, 9000));
      EXPECT_EQ(again.bytes(),
                Decode(Context(), stream, Encode(context_, stream, picture, 9000)).bytes());
    }
  }
}

TEST(CodedScalingRules, ANewSizeDoesNotChangeAnUnstatedMatrix) {
  Image picture = MakeImage(KILN_FORMAT_YUV420P, 1280, 720);
  picture.color = {};
  picture.crop = {0, 0, 1280, 720};
  EXPECT_EQ(StreamFor(KILN_CODEC_PRORES, picture, 64, 36).color.matrix, KILN_MATRIX_BT709);
  const auto bare =
      Sized<kiln_stream_info>({.codec = KILN_CODEC_PRORES, .width = 64, .height = 36});
  EXPECT_EQ(Probe(KILN_CODEC_PRORES, Encode(Context(), bare, picture)).color.matrix,
            KILN_MATRIX_BT709);
}

TEST(CodedScalingRules, AStreamWithoutASizeGetsTheCrops) {
  Image picture = MakeImage(KILN_FORMAT_YUV420P, 64, 48);
  picture.crop = {2, 2, 31, 20};
  const kiln_stream_info stream = StreamFor(KILN_CODEC_PYROWAVE, picture, 0, 0);
  EXPECT_EQ(std::tuple(stream.width, stream.height, stream.chroma),
            std::tuple(31U, 20U, KILN_CHROMA_444));
}

TEST(CodedScalingRules, ADecoderRefusesACropOutsideItsFrames) {
  Decoder decoder(Context(), PyrowaveStream(400, 48));
  EXPECT_THAT([&] { decoder.SetCrop({{0, 9, 40, 40}}); },
              FailsWith(KILN_ERROR_INVALID_ARGUMENT, "40x40+0+9 does not lie inside"));
}

TEST(CodedScalingRules, BeyondVulkansRatioPyrowaveInMemoryIsScaledByTheCpuAndProresIsRefused) {
  const Context context = ContextFor(kVulkan);
  Image picture = MakeImage(KILN_FORMAT_YUV420P, 600, 48);
  const Buffer frame = Encode(context, PyrowaveStreamOf(picture), picture);
  picture.crop = {0, 0, 600, 48};
  Decoder decoder(context, PyrowaveStreamOf(picture));
  decoder.SetCrop(picture.crop);
  Image tiny(KILN_FORMAT_YUV420P, 8, 6);
  decoder.Decode(frame, tiny);
  EXPECT_TRUE(IsScaledFrom(tiny, picture, picture.crop, 1));

  const kiln_stream_info stream = PyrowaveStreamOf(tiny);
  EXPECT_TRUE(IsScaledFrom(Decode(context, stream, Encode(context, stream, picture)), picture,
                           picture.crop, 1));
  EXPECT_THAT([&] { Encode(context, StreamFor(KILN_CODEC_PRORES, picture, 8, 6), picture); },
              FailsWith(KILN_ERROR_OVER_LIMIT, "over 64 times"));
}

}  // namespace
}  // namespace kiln::test
