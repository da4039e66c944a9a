// Moves one row of one plane between a picture's bytes and rows of floats.
#pragma once

#include <array>
#include <cstdint>

#include "base/simd.hpp"
#include "picture/color.hpp"
#include "picture/rows.hpp"

namespace kiln {

// Other work comes between rows, so the hardware does not fetch ahead by itself.
inline constexpr size_t kPrefetchBytes = 8192;

struct PlaneCoding {
  PixelFormat format;
  int plane;
  int width;
  // Unpacking maps codes by these. Packing maps to codes by them, then clamps and rounds.
  const std::array<Affine, kMaxComponents>& levels;
  // Packed colour stays this many codes clear of both ends of the range.
  int reserved_codes = 0;
};

// Neither touches a byte outside the picture's row.
using UnpackRow = void (*)(const PlaneCoding& coding, const uint8_t* from, const RowSet& to);
using PackRow = void (*)(const PlaneCoding& coding, const RowSet& from, uint8_t* to);

UnpackRow RowUnpacker(const Simd& simd);
PackRow RowPacker(const Simd& simd);

}  // namespace kiln
