#include "prores/syntax/headers.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/error.hpp"
#include "picture/color.hpp"

namespace kiln::prores {
namespace {

constexpr uint32_t kSignature = 'i' << 24 | 'c' << 16 | 'p' << 8 | 'f';

struct Ratio {
  uint32_t numerator;
  uint32_t denominator;

  // Containers round rates such as 30000/1001, and aspects such as 10:11, in several ways.
  [[nodiscard]] bool IsNear(double value, double tolerance) const {
    const double own = static_cast<double>(numerator) / denominator;
    return value > own * (1 - tolerance) && value < own * (1 + tolerance);
  }
};

// Both from code 1. The first aspect is a pixel's, and the others are the whole picture's.
constexpr Ratio kRates[] = {{24000, 1001}, {24, 1}, {25, 1},  {30000, 1001},  {30, 1}, {50, 1},
                            {60000, 1001}, {60, 1}, {100, 1}, {120000, 1001}, {120, 1}};
constexpr Ratio kAspects[] = {{1, 1}, {4, 3}, {16, 9}};

Ratio RatioOf(std::span<const Ratio> ratios, size_t code) {
  return code >= 1 && code <= ratios.size() ? ratios[code - 1] : Ratio{};
}

uint8_t ColorCode(uint32_t h273_code) {
  return IsKnown(h273_code) ? static_cast<uint8_t>(h273_code) : 2;
}

void ReadMatrices(Bytes fields, FrameHeader& header) {
  size_t next = FrameHeader::kFixedBytes;
  for (const int index : {0, 1}) {
    header.weights[index] = header.weights[0];
    if ((fields[19] & 2 >> index) == 0) continue;
    if (next + sizeof(Matrix) > fields.size()) {
      Fail(KILN_ERROR_CORRUPT, "the frame header's ", fields.size(),
           " bytes end before its matrices do");
    }
    std::memcpy(header.weights[index].data(), &fields[next], sizeof(Matrix));
    next += sizeof(Matrix);
  }
}

}  // namespace

FrameHeader FrameHeader::Read(Bytes frame) {
  if (frame.size() < kPrefixBytes + kFixedBytes) {
    Fail(KILN_ERROR_CORRUPT, "the frame's ", frame.size(), " bytes are too few for its header");
  }
  if (LoadBig<uint32_t>(&frame[4]) != kSignature) {
    Fail(KILN_ERROR_CORRUPT, "not a ProRes frame: it lacks the signature icpf");
  }
  const size_t size = LoadBig<uint16_t>(&frame[kPrefixBytes]);
  if (size < kFixedBytes || size > frame.size() - kPrefixBytes) {
    Fail(KILN_ERROR_CORRUPT, "the frame header claims ", size, " bytes, of the frame's ",
         frame.size());
  }
  const Bytes fields = frame.subspan(kPrefixBytes, size);
  if (fields[3] > 1)
    Fail(KILN_ERROR_UNSUPPORTED, "the frame has bitstream version ", fields[3], ", not 0 or 1");
  const uint32_t chroma_code = BitField(fields[12], 6, 2);
  const uint32_t interlace_mode = BitField(fields[12], 2, 2);
  const uint32_t alpha_type = BitField(fields[17], 0, 4);
  if (chroma_code < 2)
    Fail(KILN_ERROR_UNSUPPORTED, "the frame has the reserved chroma format ", chroma_code);
  if (interlace_mode > 2)
    Fail(KILN_ERROR_UNSUPPORTED, "the frame has the reserved interlace mode 3");
  if (alpha_type > 2)
    Fail(KILN_ERROR_UNSUPPORTED, "the frame has the reserved alpha type ", alpha_type);

  FrameHeader header{
      .frame_size = LoadBig<uint32_t>(frame.data()),
      .first_picture = kPrefixBytes + size,
      .encoder_id = LoadLittle<std::array<char, 4>>(&fields[4]),
      .width = LoadBig<uint16_t>(&fields[8]),
      .height = LoadBig<uint16_t>(&fields[10]),
      .chroma = chroma_code == 2 ? KILN_CHROMA_422 : KILN_CHROMA_444,
      .field_order = static_cast<kiln_field_order>(interlace_mode),
      .aspect_code = static_cast<uint8_t>(fields[13] >> 4),
      .rate_code = static_cast<uint8_t>(fields[13] & 15),
      .color =
          Merge({fields[14], fields[15], fields[16], KILN_RANGE_LIMITED, KILN_SITING_LEFT}, {}),
      .alpha_depth = static_cast<int>(8 * alpha_type)};
  if (header.width == 0 || header.height == 0) {
    Fail(KILN_ERROR_CORRUPT, "the frame header says ", header.width, "x", header.height,
         ", which is empty");
  }
  ReadMatrices(fields, header);
  return header;
}

void FrameHeader::Write(uint8_t* to) const {
  StoreBig(to, static_cast<uint32_t>(frame_size));
  StoreBig(to + 4, kSignature);
  uint8_t* fields = to + kPrefixBytes;
  const bool is_444 = chroma == KILN_CHROMA_444;
  StoreBig(fields, uint16_t{kWrittenBytes - kPrefixBytes});
  StoreBig<uint16_t>(fields + 2, is_444 || alpha_depth != 0 ? 1 : 0);
  StoreLittle(fields + 4, encoder_id);
  StoreBig(fields + 8, static_cast<uint16_t>(width));
  StoreBig(fields + 10, static_cast<uint16_t>(height));
  fields[12] = static_cast<uint8_t>((is_444 ? 3 : 2) << 6 | field_order << 2);
  fields[13] = static_cast<uint8_t>(aspect_code << 4);
  WriteLabels(to);
  fields[17] = static_cast<uint8_t>(alpha_depth / 8);
  StoreBig<uint16_t>(fields + 18, 3);
  StoreLittle(fields + kFixedBytes, weights);
}

void FrameHeader::WriteLabels(uint8_t* to) const {
  uint8_t* fields = to + kPrefixBytes;
  fields[13] = static_cast<uint8_t>((fields[13] & 0xF0) | rate_code);
  fields[14] = ColorCode(color.primaries);
  fields[15] = ColorCode(color.transfer);
  fields[16] = ColorCode(color.matrix);
}

kiln_profile FrameHeader::GuessProfile() const {
  kiln_profile by_size = KILN_PROFILE_UNKNOWN;
  for (int number = KILN_PROFILE_4444_XQ; number >= KILN_PROFILE_PROXY; --number) {
    const auto id = static_cast<kiln_profile>(number);
    const Profile& profile = Profile::Of(id);
    if (profile.chroma != chroma) continue;
    if (profile.luma_weights == weights[0]) return id;
    // Alpha comes on top of the nominal size, so then the size tells nothing.
    const size_t nominal = profile.NominalFrameSize(width, height);
    if (by_size == KILN_PROFILE_UNKNOWN || frame_size <= nominal + nominal / 10 ||
        (alpha_depth != 0 && chroma == KILN_CHROMA_444))
      by_size = id;
  }
  return by_size;
}

kiln_stream_info FrameHeader::ToStreamInfo() const {
  Ratio aspect = RatioOf(kAspects, aspect_code);
  if (aspect_code > 1) aspect = {aspect.numerator * height, aspect.denominator * width};
  const uint32_t common = std::max(std::gcd(aspect.numerator, aspect.denominator), 1U);
  kiln_stream_info stream{.codec = KILN_CODEC_PRORES,
                          .width = static_cast<uint32_t>(width),
                          .height = static_cast<uint32_t>(height),
                          .chroma = chroma,
                          .bit_depth = static_cast<uint32_t>(BitDepthOf(chroma)),
                          .color = color,
                          .rate_numerator = RatioOf(kRates, rate_code).numerator,
                          .rate_denominator = RatioOf(kRates, rate_code).denominator,
                          .aspect_numerator = aspect.numerator / common,
                          .aspect_denominator = aspect.denominator / common,
                          .field_order = field_order,
                          .alpha_depth = static_cast<uint32_t>(alpha_depth)};
  std::ranges::copy(encoder_id, stream.encoder_id);
  return stream;
}

uint8_t AspectCodeOf(const kiln_stream_info& stream) {
  if (stream.aspect_numerator == 0 || stream.aspect_denominator == 0) return 0;
  if (stream.aspect_numerator == stream.aspect_denominator) return 1;
  const double picture =
      1.0 * stream.aspect_numerator * stream.width / stream.aspect_denominator / stream.height;
  if (kAspects[1].IsNear(picture, 0.03)) return 2;
  return kAspects[2].IsNear(picture, 0.03) ? 3 : 0;
}

uint8_t RateCodeOf(const kiln_stream_info& stream) {
  if (stream.rate_denominator == 0) return 0;
  const double rate = static_cast<double>(stream.rate_numerator) / stream.rate_denominator;
  const Ratio* found =
      std::ranges::find_if(kRates, [&](Ratio known) { return known.IsNear(rate, 3e-4); });
  return found != std::end(kRates) ? static_cast<uint8_t>(found - kRates + 1) : 0;
}

kiln_color SignallableColor(const kiln_color& color) {
  kiln_color held{color.primaries, color.transfer, color.matrix, KILN_RANGE_LIMITED,
                  KILN_SITING_LEFT};
  // H.273 has several numbers for one curve, and two for one matrix.
  if (IsOneOf(color.transfer, {6, 14, 15})) held.transfer = KILN_TRANSFER_BT709;
  if (color.matrix == 5) held.matrix = KILN_MATRIX_BT601;
  if (IsOneOf(color.matrix, {4, 7})) held.matrix = KILN_MATRIX_BT709;
  return held;
}

PictureHeader PictureHeader::Read(Bytes picture) {
  if (picture.size() < kBytes) Fail(KILN_ERROR_CORRUPT, "the frame ends before a picture's header");
  const PictureHeader header{.header_size = size_t{picture[0]} >> 3,
                             .picture_size = LoadBig<uint32_t>(&picture[1]),
                             .slice_width = 1 << BitField(picture[7], 4, 2)};
  if (header.header_size < kBytes) {
    Fail(KILN_ERROR_CORRUPT, "a picture header claims ", header.header_size, " bytes, less than 8");
  }
  return header;
}

void PictureHeader::Write(int slice_count, uint8_t* to) const {
  to[0] = kBytes << 3;
  StoreBig(to + 1, static_cast<uint32_t>(picture_size));
  StoreBig(to + 5, static_cast<uint16_t>(slice_count <= 0xFFFF ? slice_count : 0));
  to[7] = static_cast<uint8_t>(std::countr_zero(static_cast<unsigned>(slice_width)) << 4);
}

const char* Slice::Read(Bytes slice, bool has_alpha) {
  const size_t header_size = slice.empty() ? 0 : slice[0] >> 3;
  if (header_size < HeaderBytes(has_alpha) || header_size > slice.size())
    return "its header's size is wrong";
  quant_index = slice[1];
  if (quant_index < 1 || quant_index > kMaxQuantIndex) return "its quantiser index is not 1 to 224";

  Bytes rest = slice.subspan(header_size);
  const int last = has_alpha ? 3 : 2;
  strings = {};
  for (int i = 0; i < last; ++i) {
    const size_t length = LoadBig<uint16_t>(&slice[2 + 2 * i]);
    if (length > rest.size()) return "its components are longer than it is";
    strings[i] = rest.first(length);
    rest = rest.subspan(length);
  }
  strings[last] = rest;
  return nullptr;
}

void Slice::WriteHeader(bool has_alpha, uint8_t* to) const {
  to[0] = static_cast<uint8_t>(HeaderBytes(has_alpha) << 3);
  to[1] = static_cast<uint8_t>(quant_index);
  for (int i = 0; i < (has_alpha ? 3 : 2); ++i)
    StoreBig(to + 2 + 2 * i, static_cast<uint16_t>(strings[i].size()));
}

}  // namespace kiln::prores
