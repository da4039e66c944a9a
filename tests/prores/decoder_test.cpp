// The decoder against the model, and against the format's worked examples.

#include "prores/random_frame.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

using model::ProresFrame;
using testing::Each;
using testing::ElementsAre;

class ProresDecoder : public BackendTest {
 protected:
  Image DecodeAs(const Buffer& bytes, kiln_pixel_format format, Placement placement = {}) {
    return Decode(context_, Probe(KILN_CODEC_PRORES, bytes), bytes, format, placement);
  }

  // `bytes` must give the picture of `frame`.
  void ExpectAs(const ProresFrame& frame, const Buffer& bytes) {
    const Image decoded = DecodeAs(bytes, FormatOf(frame, 16), {3, true});
    EXPECT_TRUE(Matches(decoded, Expected(frame, 16), 0.6));
    EXPECT_TRUE(decoded.GapsAreIntact());
    if (frame.alpha_depth == 0) return;
    model::Plane alpha = frame.DecodeAlpha();
    for (double& value : alpha.values) value *= frame.alpha_depth == 8 ? 257 : 1;
    EXPECT_EQ(decoded.Get(3).values, alpha.values);
  }
};
KILN_TEST_ON(AllBackends(), ProresDecoder);

ProresFrame::Weights RandomWeights(uint32_t seed) {
  std::mt19937 random(seed);
  ProresFrame::Weights weights{};
  for (int& weight : weights) weight = 2 + static_cast<int>(random() % 62);
  return weights;
}

TEST_P(ProresDecoder, ReadsTheWorkedFrame) {
  const Buffer bytes{0x00, 0x00, 0x00, 0x36, 0x69, 0x63, 0x70, 0x66, 0x00, 0x14, 0x00,
                     0x00, 0x64, 0x65, 0x6D, 0x6F, 0x00, 0x10, 0x00, 0x10, 0x80, 0x00,
                     0x01, 0x01, 0x01, 0x00, 0x00, 0x00, 0x40, 0x00, 0x00, 0x00, 0x1A,
                     0x00, 0x01, 0x30, 0x00, 0x10, 0x30, 0x04, 0x00, 0x06, 0x00, 0x02,
                     0x3A, 0x2F, 0x52, 0x70, 0x81, 0x80, 0x82, 0x00, 0x6F, 0x80};
  const model::Planes codes = DecodeAs(bytes, KILN_FORMAT_YUV422P10).Codes();
  EXPECT_THAT(
      model::MakePlane(16, 1, codes[0]).values,
      ElementsAre(564, 564, 563, 562, 562, 561, 560, 560, 560, 560, 561, 561, 561, 561, 562, 562));
  const auto last_column =
      model::MakePlane(1, 16, [&](int /*x*/, int y) { return codes[0](15, y); });
  const std::vector<double> expected{562, 562, 562, 562, 562, 562, 562, 562,
                                     569, 568, 565, 562, 559, 556, 553, 552};
  EXPECT_EQ(last_column.values, expected);
  EXPECT_THAT(codes[1].values, Each(512));
  EXPECT_THAT(codes[2].values, Each(492));

  std::vector<int> levels(256);
  std::ranges::copy(std::array{100, 98, 97, 97, 3, -1, 0, 0, 0, 0, 0, 12}, levels.begin());
  EXPECT_EQ(model::BytesOf(model::WriteLevels(levels)), Buffer(&bytes[44], &bytes[50]));
  EXPECT_EQ(ProresFrame::Parse(bytes).Write(), bytes);
}

TEST_P(ProresDecoder, ReadsTheWorkedAlpha) {
  ProresFrame frame = WithRandomSlices({.is_444 = true, .alpha_depth = 8});
  frame.pictures[0].slices[0].strings[3] =
      model::BitsOf(Buffer{0x80, 0x00, 0x09, 0xA7, 0x06, 0x00, 0xE9, 0x04});
  std::vector<double> expected(256);
  std::fill_n(expected.begin(), 20, 255);
  expected[20] = 250;
  expected[255] = 1;
  EXPECT_EQ(DecodeAs(frame.Write(), FormatOf(frame, 8)).Get(3).values, expected);
}

TEST_P(ProresDecoder, MatchesTheModelInEveryKindOfFrame) {
  uint32_t seed = 0;
  for (const auto& [width, height] :
       {std::pair{1, 1}, {16, 2}, {70, 38}, {333, 33}, {1998, 18}, {30, 1089}}) {
    for (int interlace_mode = 0; interlace_mode < 3; ++interlace_mode) {
      for (const bool is_444 : {false, true}) {
        ProresFrame header{width, height, is_444, interlace_mode,
                           static_cast<int>(++seed % 5 % 3 * 8)};
        if (seed % 4 >= 2) header.weights[0] = RandomWeights(seed);
        if (seed % 7 >= 3) header.weights[1] = RandomWeights(seed + 1);
        const ProresFrame frame = WithRandomSlices(header, 1 << seed % 9 % 4, seed);
        SCOPED_TRACE(seed);
        ExpectAs(frame, frame.Write());
      }
    }
  }
}

TEST_P(ProresDecoder, ReadsTheLongestCodewords) {
  ProresFrame frame{.width = 128, .weights = {ProresFrame::Weights{}}};
  frame.weights[0]->fill(2);
  frame = WithRandomSlices(frame);
  model::ProresSlice& slice = frame.pictures[0].slices[0];
  slice.quant_index = 1;
  for (int previous = 1; previous <= 9; ++previous) {
    std::vector<int> levels(2048);
    for (int i = 0; i < 32; ++i)
      levels[i] = i % 8 < 4 ? -8192 + i * (previous % 4) : 8191 - i * (previous % 4);
    levels[32] = levels[33] = previous;
    levels[2040] = -8192;
    levels[2047] = 8191;
    slice.strings[0] = model::WriteLevels(levels);
    ExpectAs(frame, frame.Write());
  }
}

TEST_P(ProresDecoder, GivesEveryDepthWithItsOwnClampAndAlpha) {
  for (const int alpha_depth : {8, 16}) {
    const ProresFrame frame =
        WithRandomSlices({.width = 100, .height = 20, .alpha_depth = alpha_depth});
    for (int depth = 8; depth <= 16; ++depth) {
      const Image decoded = DecodeAs(frame.Write(), FormatOf(frame, depth));
      EXPECT_TRUE(Matches(decoded, Expected(frame, depth),
                          0.5 + std::ldexp(0.6, depth == 8 ? -8 : depth - 18)));
      model::Plane alpha = frame.DecodeAlpha();
      for (double& value : alpha.values)
        value = static_cast<int>(value) * (alpha_depth == 8 ? 257 : 1) >> (16 - depth);
      EXPECT_EQ(decoded.Get(3).values, alpha.values);
    }
  }
}

TEST_P(ProresDecoder, WritesEveryFormat) {
  for (const bool is_444 : {false, true}) {
    const ProresFrame frame =
        WithRandomSlices({.width = 151, .height = 35, .is_444 = is_444, .color = {9, 16, 9}});
    for (const kiln_pixel_format format : ManyFormats()) {
      const Image decoded = DecodeAs(frame.Write(), format, {.row_gap = 1});
      const model::Coding coding = decoded.coding();
      const model::Planes converted = model::Convert(
          Clamped(frame.Decode(16), 16, 0),
          {false, is_444 ? KILN_CHROMA_444 : KILN_CHROMA_422, 16, decoded.color}, coding);
      const int reserved = coding.depth >= 10 ? 4 : 1;
      EXPECT_TRUE(Matches(decoded, Clamped(converted, coding.depth, coding.is_rgb ? 0 : reserved),
                          0.51 + std::ldexp(2, coding.depth - 16)))
          << std::hex << format;
      EXPECT_TRUE(decoded.GapsAreIntact());
      EXPECT_EQ(decoded.color.matrix, KILN_MATRIX_BT2020);
      if (decoded.has_alpha()) {
        EXPECT_THAT(decoded.Get(3).values, Each(decoded.MaxCode(3)));
      }
    }
  }
}

TEST_P(ProresDecoder, KeepsFieldsApartIn420) {
  for (const int height : {2, 6, 7, 8}) {
    ProresFrame frame = WithRandomSlices({.height = height, .interlace_mode = 2});
    for (int field = 0; field < 2; ++field) {
      std::vector<int> flat(128);
      flat[0] = flat[1] = field == 0 ? 320 : -320;
      frame.pictures[field].slices[0].quant_index = 1;
      frame.pictures[field].slices[0].strings[1] = model::WriteLevels(flat);
    }
    const Image decoded = DecodeAs(frame.Write(), KILN_FORMAT_NV12, {.row_gap = 16});
    const model::Plane cb = decoded.Get(1);
    EXPECT_EQ(cb.values, model::MakePlane(8, cb.height, [](int /*x*/, int y) {
                           return y % 2 == 0 ? 118 : 138;
                         }).values);
    EXPECT_EQ(decoded.field_order, KILN_BOTTOM_FIELD_FIRST);
    EXPECT_EQ(decoded.bytes().back(), Image(KILN_FORMAT_NV12, 1, 1, {1}).bytes().back());
  }
}

TEST_P(ProresDecoder, ReadsWhatIsFoundInTheWild) {
  const ProresFrame plain = WithRandomSlices(
      {.width = 40, .height = 33, .is_444 = true, .interlace_mode = 1, .alpha_depth = 16});
  ProresFrame extended = plain;
  extended.version = 0;
  extended.header_extension = 5;
  extended.stuffing = 65;
  Buffer bytes = extended.Write();
  bytes.insert(bytes.end(), 9, 0xFF);
  const size_t picture = 28 + 5;
  for (const auto& [offset, reserved] : {std::pair<size_t, int>{10, 0xFF},
                                         {20, 0x33},
                                         {25, 0xF0},
                                         {26, 0xFF},
                                         {27, 0xFC},
                                         {picture, 7},
                                         {picture + 5, 0xFF},
                                         {picture + 7, 0xCF}}) {
    bytes[offset] |= reserved;
  }
  ExpectAs(plain, bytes);

  ProresFrame equal_fields = plain;
  equal_fields.pictures[1].slices.push_back(plain.pictures[0].slices[2]);
  equal_fields.pictures[1].slices.push_back(plain.pictures[0].slices[3]);
  ExpectAs(plain, equal_fields.Write());
}

TEST_P(ProresDecoder, ReadsAlphaThatIsFoundInTheWild) {
  ProresFrame frame = WithRandomSlices({.height = 1, .is_444 = true, .alpha_depth = 8});
  const auto decode = [&](const model::Bits& bits) {
    frame.pictures[0].slices[0].strings[3] = bits;
    return DecodeAs(frame.Write(), FormatOf(frame, 8)).Get(3).values;
  };
  EXPECT_THAT(decode(model::WriteAlpha(std::vector<int>(256, 7), 8)), Each(7));
  EXPECT_THAT(decode("00001"
                     "01111"),
              Each(254));
  // The last difference ends a byte, and has no run.
  const std::vector<double> without_last_run = decode(
      "00000"
      "1"
      "00000"
      "01101"
      "0000");
  EXPECT_THAT(without_last_run, testing::IsSupersetOf({0, 1, 2}));
  EXPECT_EQ(without_last_run.back(), 2);
}

TEST_P(ProresDecoder, GivesAGreyPictureNeutralChromaAndIgnoresAlphaOnRequest) {
  ProresFrame frame = WithRandomSlices({.width = 48, .alpha_depth = 8});
  for (model::ProresSlice& slice : frame.pictures[0].slices)
    slice.strings[1] = slice.strings[2] = "";
  kiln_stream_info stream = ProresStream(48, 16);
  stream.is_opaque = 1;
  const Image decoded = Decode(context_, stream, frame.Write(), FormatOf(frame, 10));
  for (const int c : {1, 2}) EXPECT_THAT(decoded.Get(c).values, Each(512));
  EXPECT_THAT(decoded.Get(3).values, Each(1023));
}

TEST(ProresColor, ComesFromTheContainerThenTheFrameThenEarlierFrames) {
  ProresFrame frame = WithRandomSlices({.color = {9, 18, 9}});
  kiln_stream_info stream = ProresStream(16, 16);
  stream.color.transfer = KILN_TRANSFER_PQ;
  Decoder decoder(Context(), stream);
  Image labelled(KILN_FORMAT_RGBA, 16, 16);
  decoder.Decode(frame.Write(), labelled);
  frame.color = {0, 0, 0};
  Image silent(KILN_FORMAT_RGBA, 16, 16);
  decoder.Decode(frame.Write(), silent);
  EXPECT_EQ(silent.bytes(), labelled.bytes());
  EXPECT_THAT(silent.color,
              testing::FieldsAre(9, KILN_TRANSFER_PQ, 9, KILN_RANGE_LIMITED, KILN_SITING_LEFT));

  // With nothing to go by, matrix 0 is still Y'CbCr: at this size, BT.601's.
  const Image unknown = Decode(Context(), ProresStream(16, 16), frame.Write(), KILN_FORMAT_RGBA);
  frame.color = {6, 1, 6};
  EXPECT_EQ(unknown.bytes(),
            Decode(Context(), ProresStream(16, 16), frame.Write(), KILN_FORMAT_RGBA).bytes());
}

TEST(ProresProbe, NeedsOnlyTheHeader) {
  const Buffer bytes = WithRandomSlices({720, 486, true, 2, 16, 1, 0x24, {6, 1, 6}}).Write();
  const kiln_stream_info info = Probe(KILN_CODEC_PRORES, std::span(bytes).first(28));
  EXPECT_THAT((std::array{info.width, info.height, info.bit_depth, info.alpha_depth}),
              ElementsAre(720, 486, 12, 16));
  EXPECT_THAT((std::array{info.rate_numerator, info.rate_denominator, info.aspect_numerator,
                          info.aspect_denominator}),
              ElementsAre(30000, 1001, 9, 10));
  EXPECT_EQ(info.field_order, KILN_BOTTOM_FIELD_FIRST);
  EXPECT_EQ(std::string(info.encoder_id, 4), "demo");
}

}  // namespace
}  // namespace kiln::test
