// The start of frame header, the PWV1 file header that wraps one, and the colour they signal.
#pragma once

#include <cstdint>

#include "base/bytes.hpp"
#include "framekiln/framekiln.h"

namespace kiln::pyrowave {

struct FrameHeader {
  uint32_t width;
  uint32_t height;
  kiln_chroma chroma;
  kiln_color color;  // As SignallableColor leaves it.
  uint32_t sequence = 0;
  uint32_t block_count = 0;

  static FrameHeader Read(const uint8_t* from);
  void Write(uint8_t* to) const;
  [[nodiscard]] kiln_stream_info ToStreamInfo() const;
  // The frame's colour, given what a decoder's caller says of its stream.
  [[nodiscard]] kiln_color ColorIn(const kiln_stream_info& stream) const;
};

// The nearest colour that a header can hold. A matrix that it cannot hold becomes one to convert
// to; primaries or a curve that it could only mislabel are refused.
kiln_color SignallableColor(const kiln_color& color);

kiln_stream_info ReadFileHeader(Bytes data);
void WriteFileHeader(const kiln_stream_info& stream, MutableBytes buffer);

}  // namespace kiln::pyrowave
