// The format's fixed tables, and Apple's choices for each profile.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "framekiln/framekiln.h"

namespace kiln::prores {

// Indexed by 8 v + u, with u the horizontal frequency.
using Matrix = std::array<uint8_t, 64>;

inline constexpr int kMinWeight = 2;
inline constexpr int kMaxWeight = 63;
inline constexpr Matrix kFlatWeights = [] {
  Matrix weights{};
  weights.fill(4);
  return weights;
}();

// Each frequency's position in the scan. The interlaced scan is the transpose.
constexpr Matrix ScanPositions(bool is_interlaced) {
  // clang-format off
  constexpr Matrix kProgressive{
       0,  1,  4,  5, 16, 17, 21, 22,
       2,  3,  6,  7, 18, 20, 23, 28,
       8,  9, 12, 13, 19, 24, 27, 29,
      10, 11, 14, 15, 25, 26, 30, 31,
      32, 33, 37, 38, 45, 46, 53, 54,
      34, 36, 39, 44, 47, 52, 55, 60,
      35, 40, 43, 48, 51, 56, 59, 61,
      41, 42, 49, 50, 57, 58, 62, 63};
  // clang-format on
  Matrix positions{};
  for (int i = 0; i < 64; ++i) positions[i] = kProgressive[is_interlaced ? i % 8 * 8 + i / 8 : i];
  return positions;
}

inline constexpr int kMaxQuantIndex = 224;
constexpr int ScaleOf(int quant_index) {
  return quant_index <= 128 ? quant_index : 128 + 4 * (quant_index - 128);
}

// Transforms agree only on dequantised coefficients, in 12-bit codes, from minus this to just under
// it.
inline constexpr int kCoefficientLimit = 16384;

struct Profile {
  const char* name;
  const char* fourcc;
  kiln_chroma chroma;
  int bits_per_macroblock;
  Matrix luma_weights;
  Matrix chroma_weights;

  static bool Exists(kiln_profile id) {
    return id >= KILN_PROFILE_PROXY && id <= KILN_PROFILE_4444_XQ;
  }
  static const Profile& Of(kiln_profile id);
  // Without alpha.
  [[nodiscard]] size_t NominalFrameSize(int width, int height) const;
};

}  // namespace kiln::prores
