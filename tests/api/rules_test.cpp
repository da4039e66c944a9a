// The rules that clients ask the library for, instead of keeping copies.

#include "framekiln/pyrowave.h"
#include "support/backends.hpp"
#include "support/coding.hpp"

namespace kiln::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;

class Rules : public testing::Test {
 protected:
  static Image Flat(kiln_pixel_format format, int width, int height,
                    const std::vector<double>& codes) {
    Image image(format, width, height);
    for (size_t c = 0; c < codes.size(); ++c) {
      const model::Plane shape = image.Get(static_cast<int>(c));
      image.Set(static_cast<int>(c), {shape.width, shape.height, codes[c]});
    }
    image.color = {};
    return image;
  }

  static std::array<double, 3> FirstPixel(const Image& image) {
    return {image.Get(0).values[0], image.Get(1).values[0], image.Get(2).values[0]};
  }

  static auto IsNear(double a, double b, double c) {
    return ElementsAre(DoubleNear(a, 1), DoubleNear(b, 1), DoubleNear(c, 1));
  }

  Image Converted(const Image& from, kiln_pixel_format format, const kiln_color& color = {}) {
    Image to(format, static_cast<int>(from.width), static_cast<int>(from.height));
    to.color = color;
    Check(kiln_picture_convert(context_.get(), &from, &to));
    return to;
  }

  Buffer ProresOf(const Image& image) {
    return Encode(context_, Fit({.codec = KILN_CODEC_PRORES}, image), image);
  }

  Context context_;
};

TEST_F(Rules, StatusesAndFormatsHaveNames) {
  EXPECT_STREQ(kiln_status_name(KILN_ERROR_OVER_LIMIT), "over-limit");
  EXPECT_STREQ(kiln_status_name(KILN_ERROR_NOT_READY), "not-ready");
  EXPECT_EQ(kiln_status_name(static_cast<kiln_status>(-1)), nullptr);
  std::vector<std::string> names;
  for (const kiln_pixel_format format : PixelFormats()) names.emplace_back(Describe(format).name);
  EXPECT_EQ(names.size(), 9 * 9 + 17);
  EXPECT_THAT(names, testing::IsSupersetOf({"yuv420p", "yuva444p12le", "nv12", "p010le", "p216le",
                                            "uyvy422", "v210", "rgb24", "bgra64le", "x2bgr10le",
                                            "bgr24", "gray", "gray12le", "rgbaf16le", "bgrf32le"}));
  const kiln_format_info p010 = Describe(KILN_FORMAT_P010);
  EXPECT_THAT(
      std::tuple(p010.chroma, p010.bit_depth, p010.alpha_depth, p010.is_rgb, p010.plane_count),
      FieldsAre(KILN_CHROMA_420, 10, 0, 0, 2));
}

TEST_F(Rules, AStreamIsFittedToLoseLeast) {
  const auto prores = [](kiln_pixel_format format, kiln_stream_info wanted = {}) {
    wanted.codec = KILN_CODEC_PRORES;
    const kiln_stream_info stream = Fit(wanted, {.format = format, .width = 64, .height = 32});
    return std::pair(stream.profile, stream.alpha_depth);
  };
  const kiln_pixel_format matte = Planar(KILN_CHROMA_420, 10, true);
  EXPECT_THAT(prores(KILN_FORMAT_NV12), FieldsAre(KILN_PROFILE_HQ, 0));
  EXPECT_THAT(prores(KILN_FORMAT_YUV444P), FieldsAre(KILN_PROFILE_4444, 0));
  EXPECT_THAT(prores(KILN_FORMAT_RGBA), FieldsAre(KILN_PROFILE_4444, 8));
  EXPECT_THAT(prores(matte), FieldsAre(KILN_PROFILE_4444, 16));
  EXPECT_THAT(prores(matte, {.is_opaque = 1}), FieldsAre(KILN_PROFILE_HQ, 0));
  EXPECT_THAT(prores(matte, {.profile = KILN_PROFILE_LT}), FieldsAre(KILN_PROFILE_LT, 0));

  const auto pyrowave = [](kiln_pixel_format format, uint32_t width) {
    const kiln_stream_info stream =
        Fit({.codec = KILN_CODEC_PYROWAVE}, {.format = format, .width = width, .height = 32});
    return std::tuple(stream.chroma, stream.bit_depth, stream.color.range);
  };
  EXPECT_THAT(pyrowave(KILN_FORMAT_P010, 64), FieldsAre(KILN_CHROMA_420, 10, KILN_RANGE_LIMITED));
  EXPECT_THAT(pyrowave(KILN_FORMAT_NV12, 63), FieldsAre(KILN_CHROMA_444, 8, KILN_RANGE_LIMITED));
  EXPECT_THAT(pyrowave(KILN_FORMAT_RGBA16, 64), FieldsAre(KILN_CHROMA_444, 16, KILN_RANGE_FULL));
}

TEST_F(Rules, AnEncoderTellsWhatItResolved) {
  const kiln_encoder_info prores =
      Encoder(context_, {.codec = KILN_CODEC_PRORES, .width = 64, .height = 32, .alpha_depth = 8})
          .Describe();
  EXPECT_THAT(std::tuple(prores.backend, prores.profile, prores.chroma, prores.alpha_depth),
              FieldsAre(KILN_BACKEND_CPU, KILN_PROFILE_4444, KILN_CHROMA_444, 8));
  kiln_stream_info stream = PyrowaveStream(1920, 1080);
  stream.color.matrix = KILN_MATRIX_BT601;
  const kiln_encoder_info pyrowave = Encoder(context_, stream).Describe();
  EXPECT_EQ(pyrowave.usual_budget, 400'000);
  EXPECT_EQ(pyrowave.color.matrix, KILN_MATRIX_BT709);
}

TEST_F(Rules, UnstatedColourGoesBySizeInDecodingAndInConverting) {
  // These codes are (200, 60, 240) by BT.601, and (210, 84, 245) by BT.709.
  for (const auto& [width, height, is_601] :
       {std::tuple{720, 576, true}, {1278, 16, true}, {1280, 536, false}, {16, 578, false}}) {
    const Image image = Flat(KILN_FORMAT_YUV444P, width, height, {121.1, 186.3, 176.6});
    const Buffer frame = ProresOf(image);
    const auto expected = is_601 ? IsNear(200, 60, 240) : IsNear(210, 84, 245);
    EXPECT_THAT(FirstPixel(Converted(image, KILN_FORMAT_RGBA)), expected) << width;
    EXPECT_THAT(
        FirstPixel(Decode(context_, Probe(KILN_CODEC_PRORES, frame), frame, KILN_FORMAT_RGBA)),
        expected)
        << width;
  }
}

TEST_F(Rules, AProbedColourGivesWayToLaterFramesAndAStatedOneHolds) {
  Image image = Flat(KILN_FORMAT_YUV444P, 16, 16, {100, 100, 100});
  std::vector<Buffer> frames;
  for (const uint32_t matrix : {uint32_t{KILN_MATRIX_BT709}, uint32_t{KILN_MATRIX_BT2020}, 0U}) {
    image.color.matrix = matrix;
    frames.push_back(ProresOf(image));
  }
  const auto matrices = [&](const kiln_stream_info& stream) {
    Decoder decoder(context_, stream);
    std::vector<uint32_t> found;
    for (const Buffer& frame : frames) {
      found.push_back(decoder.Describe(frame).color.matrix);
      decoder.Decode(frame, image);
      EXPECT_EQ(image.color.matrix, found.back());
    }
    return found;
  };
  kiln_stream_info stream = Probe(KILN_CODEC_PRORES, frames[0]);
  EXPECT_THAT(matrices(stream), ElementsAre(1, 9, 9));
  stream.color.matrix = KILN_MATRIX_BT601;
  EXPECT_THAT(matrices(stream), Each(6));
}

TEST_F(Rules, MatricesThatCannotBeConvertedAreRefused) {
  for (const uint32_t matrix : {8, 10, 14}) {
    Image image = Flat(KILN_FORMAT_YUV444P, 16, 16, {100, 100, 100});
    image.color.matrix = matrix;
    const Buffer frame = ProresOf(image);
    const kiln_stream_info stream = Probe(KILN_CODEC_PRORES, frame);
    const auto refused = FailsWith(KILN_ERROR_UNSUPPORTED, "matrix " + std::to_string(matrix));
    EXPECT_THAT([&] { Decode(context_, stream, frame, KILN_FORMAT_RGBA); }, refused);
    EXPECT_THAT([&] { Converted(image, KILN_FORMAT_RGBA); }, refused);
    EXPECT_EQ(Decode(context_, stream, frame).color.matrix, matrix);
  }
}

TEST_F(Rules, AnotherCurveOrGamutIsRefusedButStandardOnesPassForEachOther) {
  for (const kiln_codec codec : {KILN_CODEC_PRORES, KILN_CODEC_PYROWAVE}) {
    Image image = Flat(KILN_FORMAT_RGBA, 16, 16, {255, 255, 255});
    const auto encoding = [&](kiln_color of_picture, kiln_color of_stream) {
      return [&, of_picture, of_stream] {
        image.color = of_picture;
        Encode(context_, {.codec = codec, .width = 16, .height = 16, .color = of_stream}, image);
      };
    };
    for (const uint32_t transfer : {uint32_t{KILN_TRANSFER_SRGB}, 8U}) {
      EXPECT_THAT(encoding({0, transfer}, {0, KILN_TRANSFER_PQ}),
                  FailsWith(KILN_ERROR_UNSUPPORTED, "transfer"));
    }
    EXPECT_THAT(encoding({KILN_PRIMARIES_BT709}, {KILN_PRIMARIES_BT2020}),
                FailsWith(KILN_ERROR_UNSUPPORTED, "primaries"));
    EXPECT_NO_THROW(encoding({6, KILN_TRANSFER_SRGB}, {1, KILN_TRANSFER_BT709})());
    EXPECT_THAT([&] { Converted(image, KILN_FORMAT_P010, {0, KILN_TRANSFER_PQ}); },
                FailsWith(KILN_ERROR_UNSUPPORTED, "transfer"));
  }
}

TEST_F(Rules, APwv1HeaderAndFramesFromOneStreamGiveThePictureBack) {
  const kiln_stream_info stream = PyrowaveStream(32, 32);
  Buffer header(KILN_PWV1_HEADER_SIZE);
  Check(kiln_pwv1_write_header(&stream, header.data(), header.size()));
  auto read = Sized<kiln_stream_info>();
  Check(kiln_pwv1_read_header(header.data(), header.size(), &read));

  const Buffer of_rgb = Encode(context_, stream, Flat(KILN_FORMAT_RGBA, 32, 32, {12, 12, 12}));
  EXPECT_EQ(header[11], of_rgb[7]) << "the colour bits";
  EXPECT_THAT(FirstPixel(Decode(context_, read, of_rgb, KILN_FORMAT_RGBA)), IsNear(12, 12, 12));

  Image hdr = Flat(KILN_FORMAT_YUV420P, 32, 32, {100, 128, 128});
  hdr.color.transfer = KILN_TRANSFER_PQ;
  EXPECT_EQ(Decode(context_, read, Encode(context_, stream, hdr)).color.transfer, KILN_TRANSFER_PQ);
}

TEST_F(Rules, EachFieldKeepsItsOwnChroma) {
  for (const int height : {16, 18}) {
    Image woven = Flat(KILN_FORMAT_YUV420P, 8, height, {128, 128, 128});
    woven.field_order = KILN_TOP_FIELD_FIRST;
    const auto by_field = [](int /*x*/, int y) { return y % 2 == 0 ? 40.0 : 200.0; };
    woven.Set(1, model::MakePlane(4, height / 2, by_field));
    const Image full = Converted(woven, KILN_FORMAT_YUV444P);
    EXPECT_EQ(full.Get(1).values, model::MakePlane(8, height, by_field).values);
    EXPECT_EQ(Converted(full, KILN_FORMAT_NV12).Get(1).values, woven.Get(1).values);
  }
}

TEST_F(Rules, PremultipliedColoursAreStraightened) {
  const auto straightened = [&](Image image, kiln_alpha_mode mode) {
    Check(kiln_picture_straighten(context_.get(), &image, mode));
    return FirstPixel(image);
  };
  EXPECT_THAT(
      straightened(Flat(KILN_FORMAT_BGRA, 3, 3, {128, 64, 0, 128}), KILN_ALPHA_PREMULTIPLIED),
      IsNear(255, 128, 0));
  EXPECT_THAT(straightened(Flat(KILN_FORMAT_RGBA, 3, 3, {255, 191, 127, 128}),
                           KILN_ALPHA_PREMULTIPLIED_WITH_WHITE),
              IsNear(255, 128, 0));
  EXPECT_THAT(
      straightened(Flat(KILN_FORMAT_RGB10A2, 3, 3, {341, 100, 0, 1}), KILN_ALPHA_PREMULTIPLIED),
      IsNear(1023, 300, 0));
  EXPECT_THAT(straightened(Flat(Planar(KILN_CHROMA_420, 10, true), 3, 3, {164, 462, 537, 341}),
                           KILN_ALPHA_PREMULTIPLIED),
              IsNear(364, 362, 587));
}

}  // namespace
}  // namespace kiln::test
