#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/bytes.hpp"
#include "framekiln/framekiln.h"
#include "prores/syntax/tables.hpp"

namespace kiln::prores {

// With the frame's size and signature, which come before it.
struct FrameHeader {
  static constexpr size_t kPrefixBytes = 8;
  static constexpr size_t kFixedBytes = 20;
  // Ours always store both matrices.
  static constexpr size_t kWrittenBytes = kPrefixBytes + kFixedBytes + 2 * sizeof(Matrix);

  // Ignores reserved bits, and does not compare the frame's size with the data's.
  static FrameHeader Read(Bytes frame);
  void Write(uint8_t* to) const;
  // Writes only the colour and the rate code, over those of a frame that Read has taken.
  void WriteLabels(uint8_t* to) const;

  [[nodiscard]] kiln_stream_info ToStreamInfo() const;
  // Frames state no profile, but most encoders use Apple's matrices for theirs, and keep to its
  // size.
  [[nodiscard]] kiln_profile GuessProfile() const;
  [[nodiscard]] int picture_count() const { return field_order == KILN_PROGRESSIVE ? 1 : 2; }
  // Whether a picture, counted in the order of storing, fills the frame's odd rows.
  [[nodiscard]] int ParityOf(int picture) const {
    return field_order == KILN_BOTTOM_FIELD_FIRST ? 1 - picture : picture;
  }
  [[nodiscard]] int HeightOf(int picture) const {
    return picture_count() == 1 ? height : (height + 1 - ParityOf(picture)) / 2;
  }
  [[nodiscard]] const Matrix& WeightsOf(int component) const {
    return weights[std::min(component, 1)];
  }

  size_t frame_size = 0;
  size_t first_picture = kWrittenBytes;
  std::array<char, 4> encoder_id{'k', 'i', 'l', 'n'};
  int width = 0;
  int height = 0;
  kiln_chroma chroma = KILN_CHROMA_422;
  kiln_field_order field_order = KILN_PROGRESSIVE;
  uint8_t aspect_code = 0;
  uint8_t rate_code = 0;
  kiln_color color{};
  int alpha_depth = 0;
  std::array<Matrix, 2> weights{kFlatWeights, kFlatWeights};
};

// Frames state no depth, and these are the usual ones.
constexpr int BitDepthOf(kiln_chroma chroma) { return chroma == KILN_CHROMA_444 ? 12 : 10; }

// 0 where the header has no code for it.
uint8_t AspectCodeOf(const kiln_stream_info& stream);
uint8_t RateCodeOf(const kiln_stream_info& stream);

// The nearest colour that a header can hold. A matrix that it cannot hold becomes one to convert
// to.
kiln_color SignallableColor(const kiln_color& color);

struct PictureHeader {
  static constexpr size_t kBytes = 8;

  // `picture` runs to the end of the frame.
  static PictureHeader Read(Bytes picture);
  void Write(int slice_count, uint8_t* to) const;

  size_t header_size = kBytes;
  size_t picture_size = 0;
  int slice_width = 8;  // In macroblocks.
};

// A slice's quantiser, and its strings: Y', Cb, Cr and alpha.
struct Slice {
  static constexpr size_t HeaderBytes(bool has_alpha) { return has_alpha ? 8 : 6; }

  // Returns what is wrong, or null.
  const char* Read(Bytes slice, bool has_alpha);
  void WriteHeader(bool has_alpha, uint8_t* to) const;

  int quant_index = 0;
  std::array<Bytes, 4> strings;
};

}  // namespace kiln::prores
