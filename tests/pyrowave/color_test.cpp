// What the encoders make of each pixel format and colour.

#include <cmath>
#include <cstring>

#include "pyrowave/random_frame.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

using model::WaveletFrame;

using PyrowaveColor = BackendTest;
KILN_TEST_ON(MainBackends(), PyrowaveColor);

TEST_P(PyrowaveColor, EveryFormatIsConvertedAsTheModelDoes) {
  constexpr uint32_t kMatrices[] = {KILN_MATRIX_BT709, KILN_MATRIX_BT709, KILN_MATRIX_BT601,
                                    KILN_MATRIX_BT2020, KILN_MATRIX_BT709};
  int turn = 0;
  for (const model::Shape shape : {model::Shape{134, 58, false}, {67, 51, true}}) {
    for (const kiln_siting siting : {KILN_SITING_LEFT, KILN_SITING_CENTER}) {
      kiln_stream_info stream = StreamOf(shape, 10);
      stream.color = {.matrix = KILN_MATRIX_BT709, .range = KILN_RANGE_LIMITED, .siting = siting};
      Encoder encoder(context_, stream);
      for (const kiln_pixel_format format : ManyFormats()) {
        Image source = MakeImage(format, shape.width, shape.height, Content::kScene, 1, {1, true});
        source.color.matrix = kMatrices[++turn % 5];
        source.color.range = turn % 3 == 0 ? KILN_RANGE_FULL : KILN_RANGE_LIMITED;
        Image decoded(Planar(stream.chroma, 16), shape.width, shape.height);
        decoded.SetCodes(WaveletFrame::Parse(Encode(encoder, source)).Decode(10));
        const model::Coding target{false, stream.chroma, 10, stream.color};
        EXPECT_TRUE(Matches(decoded, model::Convert(source.Codes(), source.coding(), target), 1.5))
            << std::hex << format;
      }
    }
  }
}

TEST_P(PyrowaveColor, AllSignallingReachesTheDecoder) {
  Image source = MakeImage(KILN_FORMAT_YUV420P, 16, 16);
  const kiln_stream_info stream = PyrowaveStreamOf(source);
  Encoder encoder(context_, stream);
  for (int bits = 0; bits < 32; ++bits) {
    const auto pick = [&]<class T>(int bit, T set, T clear) {
      return (bits >> bit & 1) != 0 ? set : clear;
    };
    source.color = {pick(0, KILN_PRIMARIES_BT2020, KILN_PRIMARIES_BT709),
                    pick(1, KILN_TRANSFER_PQ, KILN_TRANSFER_SRGB),
                    pick(2, KILN_MATRIX_BT2020, KILN_MATRIX_BT709),
                    pick(3, KILN_RANGE_LIMITED, KILN_RANGE_FULL),
                    pick(4, KILN_SITING_LEFT, KILN_SITING_CENTER)};
    const Buffer bytes = Encode(encoder, source);
    EXPECT_EQ(WaveletFrame::Parse(bytes).color_bits, bits);
    const Image decoded = Decode(context_, stream, bytes);
    EXPECT_TRUE(Matches(decoded, source.Codes(), 1));
    for (const kiln_color& color : {decoded.color, Probe(KILN_CODEC_PYROWAVE, bytes).color}) {
      EXPECT_EQ(std::memcmp(&color, &source.color, sizeof color), 0);
    }
  }
}

TEST_P(PyrowaveColor, WhatCouldOnlyBeMislabelledIsRefused) {
  Image source = MakeImage(KILN_FORMAT_YUV420P, 16, 16);
  source.color.transfer = KILN_TRANSFER_HLG;
  EXPECT_THAT([&] { Encode(context_, PyrowaveStreamOf(source), source); },
              FailsWith(KILN_ERROR_UNSUPPORTED, "HLG"));
}

TEST_P(PyrowaveColor, BarsHaveTheStandardsLevels) {
  struct Bar {
    uint32_t matrix;
    std::array<double, 3> rgb;
    std::array<double, 3> codes;  // At 10 bits in limited range.
  };
  for (const Bar& bar : {Bar{KILN_MATRIX_BT2020, {1023, 0, 0}, {294, 387, 960}},
                         {KILN_MATRIX_BT2020, {0, 1023, 0}, {658, 189, 100}},
                         {KILN_MATRIX_BT2020, {0, 0, 1023}, {116, 960, 476}},
                         {KILN_MATRIX_BT709, {1023, 0, 0}, {250, 409, 960}},
                         {KILN_MATRIX_BT709, {0, 1023, 0}, {691, 167, 105}}}) {
    const auto flat = [](const std::array<double, 3>& values) {
      return model::Planes{{{32, 32, values[0]}, {32, 32, values[1]}, {32, 32, values[2]}}};
    };
    Image source(KILN_FORMAT_RGB10A2, 32, 32);
    source.SetCodes(flat(bar.rgb));
    kiln_stream_info stream = PyrowaveStream(32, 32, KILN_CHROMA_420, 10);
    stream.color = {.matrix = bar.matrix, .range = KILN_RANGE_LIMITED};
    const Buffer bytes = Encode(context_, stream, source);
    EXPECT_TRUE(Matches(Decode(context_, stream, bytes), flat(bar.codes), 1));
    EXPECT_TRUE(Matches(Decode(context_, stream, bytes, source.format), flat(bar.rgb), 1));
  }
}

TEST_P(PyrowaveColor, OutlastsFineDetailAtALowBudget) {
  Image source = MakeImage(KILN_FORMAT_YUV420P, 640, 360, Content::kNoise);
  for (const int c : {1, 2}) {
    source.Set(c, model::MakePlane(320, 180, [&](int x, int y) {
                 return 128 + 90 * std::sin((c == 1 ? x : y) / 20.0);
               }));
  }
  const kiln_stream_info stream = PyrowaveStreamOf(source);
  const Image decoded = Decode(context_, stream, Encode(context_, stream, source, 3000));
  EXPECT_LT(Psnr(decoded.Get(0), source.Get(0), 8), 15);
  for (const int c : {1, 2}) EXPECT_GT(Psnr(decoded.Get(c), source.Get(c), 8), 28);
}

}  // namespace
}  // namespace kiln::test
