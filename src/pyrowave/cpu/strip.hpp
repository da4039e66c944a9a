#pragma once

#include "base/aligned_vector.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

inline constexpr int kStripRows = 8;
inline constexpr int kStripsPerBlock = kBlockSide / kStripRows;

// A row of four 8x8 blocks: the unit in which coefficients pass between coding and the transform.
struct alignas(kCacheLine) Strip {
  float rows[kStripRows][kBlockSide];
};

}  // namespace kiln::pyrowave
