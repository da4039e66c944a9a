#include "pyrowave/syntax/headers.hpp"

#include "base/error.hpp"
#include "framekiln/pyrowave.h"
#include "picture/color.hpp"
#include "pyrowave/syntax/block.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {
namespace {

// Bits of the header's second word.
constexpr uint32_t kChroma444 = 1U << 26;
constexpr uint32_t kPrimariesBt2020 = 1U << 27;
constexpr uint32_t kTransferPq = 1U << 28;
constexpr uint32_t kMatrixBt2020 = 1U << 29;
constexpr uint32_t kRangeLimited = 1U << 30;
constexpr uint32_t kSitingLeft = 1U << 31;

constexpr uint32_t kFileMagic = 'P' | 'W' << 8 | 'V' << 16 | '1' << 24;
constexpr uint8_t kFileVersion = 1;

bool IsFileDepth(uint32_t depth) { return IsOneOf(depth, {0, 8, 10, 16}); }

}  // namespace

FrameHeader FrameHeader::Read(const uint8_t* from) {
  const auto first = LoadLittle<uint32_t>(from);
  const auto second = LoadLittle<uint32_t>(from + 4);
  if (const uint32_t code = BitField(second, 24, 2); code != 0) {
    Fail(KILN_ERROR_UNSUPPORTED, "the frame header is of the reserved kind ", code);
  }
  const auto pick = [&]<class T>(uint32_t bit, T set, T clear) {
    return second & bit ? set : clear;
  };
  const FrameHeader header{
      .width = BitField(first, 0, 14) + 1,
      .height = BitField(first, 14, 14) + 1,
      .chroma = pick(kChroma444, KILN_CHROMA_444, KILN_CHROMA_420),
      .color = {pick(kPrimariesBt2020, KILN_PRIMARIES_BT2020, KILN_PRIMARIES_BT709),
                pick(kTransferPq, KILN_TRANSFER_PQ, KILN_TRANSFER_SRGB),
                pick(kMatrixBt2020, KILN_MATRIX_BT2020, KILN_MATRIX_BT709),
                pick(kRangeLimited, KILN_RANGE_LIMITED, KILN_RANGE_FULL),
                pick(kSitingLeft, KILN_SITING_LEFT, KILN_SITING_CENTER)},
      .sequence = SequenceOf(first),
      .block_count = BitField(second, 0, 24)};
  if (const char* fault = ShapeFault(header.width, header.height, header.chroma)) {
    Fail(KILN_ERROR_CORRUPT, "the header says ", header.width, "x", header.height, ", but ", fault);
  }
  return header;
}

void FrameHeader::Write(uint8_t* to) const {
  StoreLittle(to, (width - 1) | (height - 1) << 14 | sequence << 28 | 1U << 31);
  StoreLittle(to + 4, block_count | (chroma == KILN_CHROMA_444 ? kChroma444 : 0) |
                          (color.primaries == KILN_PRIMARIES_BT2020 ? kPrimariesBt2020 : 0) |
                          (color.transfer == KILN_TRANSFER_PQ ? kTransferPq : 0) |
                          (color.matrix == KILN_MATRIX_BT2020 ? kMatrixBt2020 : 0) |
                          (color.range == KILN_RANGE_LIMITED ? kRangeLimited : 0) |
                          (color.siting == KILN_SITING_LEFT ? kSitingLeft : 0));
}

kiln_stream_info FrameHeader::ToStreamInfo() const {
  return {.codec = KILN_CODEC_PYROWAVE,
          .width = width,
          .height = height,
          .chroma = chroma,
          .color = color};
}

kiln_color FrameHeader::ColorIn(const kiln_stream_info& stream) const {
  // Other encoders leave every bit zero, whatever their colour is.
  constexpr kiln_color kBlank{KILN_PRIMARIES_BT709, KILN_TRANSFER_SRGB, KILN_MATRIX_BT709,
                              KILN_RANGE_FULL, KILN_SITING_CENTER};
  return Merge(color == kBlank ? stream.color : OverridesOf(stream), color);
}

kiln_color SignallableColor(const kiln_color& color) {
  // The primaries of standard definition, and all standard-range curves, pass for sRGB's.
  const bool is_wide = color.primaries == KILN_PRIMARIES_BT2020;
  if (!is_wide && !HasStandardPrimaries(color)) {
    Fail(KILN_ERROR_UNSUPPORTED, "PyroWave cannot signal H.273 primaries ", color.primaries,
         ", only those of BT.709 and BT.2020");
  }
  const bool is_pq = color.transfer == KILN_TRANSFER_PQ;
  if (!is_pq && !HasStandardCurve(color)) {
    Fail(KILN_ERROR_UNSUPPORTED, "PyroWave cannot signal H.273 transfer ", color.transfer,
         color.transfer == KILN_TRANSFER_HLG ? " (HLG)" : "", ", only the sRGB and PQ curves");
  }
  const bool wide_matrix = IsKnown(color.matrix) ? color.matrix == KILN_MATRIX_BT2020 : is_wide;
  return Merge({.primaries = is_wide ? KILN_PRIMARIES_BT2020 : KILN_PRIMARIES_BT709,
                .transfer = is_pq ? KILN_TRANSFER_PQ : KILN_TRANSFER_SRGB,
                .matrix = wide_matrix ? KILN_MATRIX_BT2020 : KILN_MATRIX_BT709,
                .range = color.range,
                .siting = color.siting},
               UsualColor(color));
}

kiln_stream_info ReadFileHeader(Bytes data) {
  if (data.size() >= 4 && LoadLittle<uint32_t>(data.data()) != kFileMagic) {
    Fail(KILN_ERROR_CORRUPT, "not a PWV1 file: it does not start with the letters PWV1");
  }
  if (data.size() < KILN_PWV1_HEADER_SIZE) {
    Fail(KILN_ERROR_CORRUPT, "the PWV1 header is cut off after ", data.size(), " of ",
         KILN_PWV1_HEADER_SIZE, " bytes");
  }
  if (data[21] != kFileVersion) {
    Fail(KILN_ERROR_UNSUPPORTED, "the PWV1 header has version ", data[21], ", not 1");
  }
  if (!IsFileDepth(data[20])) {
    Fail(KILN_ERROR_CORRUPT, "the PWV1 header has a bit depth of ", data[20],
         ", not 0, 8, 10 or 16");
  }
  kiln_stream_info stream = FrameHeader::Read(&data[4]).ToStreamInfo();
  stream.found_color = stream.color;
  stream.bit_depth = data[20];
  stream.rate_numerator = LoadLittle<uint32_t>(&data[12]);
  stream.rate_denominator = stream.rate_numerator != 0 ? LoadLittle<uint32_t>(&data[16]) : 0;
  if (stream.rate_numerator != 0 && stream.rate_denominator == 0) {
    Fail(KILN_ERROR_CORRUPT, "the PWV1 header has a frame rate of ", stream.rate_numerator, "/0");
  }
  return stream;
}

void WriteFileHeader(const kiln_stream_info& stream, MutableBytes buffer) {
  const Layout checked(stream.width, stream.height, stream.chroma);
  RequireArgument(IsFileDepth(stream.bit_depth), "a PWV1 header holds a bit depth of 0, 8, 10 or ",
                  "16, not ", stream.bit_depth);
  RequireArgument(stream.rate_numerator == 0 || stream.rate_denominator != 0,
                  "the frame rate has a denominator of 0");
  if (buffer.size() < KILN_PWV1_HEADER_SIZE) {
    Fail(KILN_ERROR_BUFFER_TOO_SMALL, "a PWV1 header takes ", KILN_PWV1_HEADER_SIZE, " bytes");
  }
  FrameHeader{stream.width, stream.height, stream.chroma, SignallableColor(stream.color)}.Write(
      &buffer[4]);
  buffer[7] &= 0x7F;  // The bit that marks a frame header is reserved here.
  StoreLittle(buffer.data(), kFileMagic);
  StoreLittle(&buffer[12], stream.rate_numerator);
  StoreLittle(&buffer[16], stream.rate_numerator != 0 ? stream.rate_denominator : 0);
  StoreLittle(&buffer[20], stream.bit_depth | kFileVersion << 8);
}

}  // namespace kiln::pyrowave
