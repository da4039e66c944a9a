#pragma once

#include <array>
#include <cstdint>

#include "prores/syntax/headers.hpp"
#include "prores/syntax/slice_grid.hpp"

namespace kiln::prores {

// How one component of a frame is transformed.
struct DctPlan {
  // Levels go in, and codes of `depth` bits come out, reserved_codes clear of both ends. A
  // block_side of 4 or 2 takes that many frequencies each way, and gives their means over the
  // samples that it merges.
  static DctPlan Inverse(const FrameHeader& header, int component, int depth, int reserved_codes,
                         int block_side = 8);
  // Codes of `depth` bits go in. Coefficients come out divided by their weight, so that one step
  // quantises them all: it is ForwardStep times the slice's scale.
  static DctPlan Forward(const FrameHeader& header, int component, int depth);
  static int ForwardStep(const Matrix& weights);

  int block_side;
  // By frequency, as are the factors: where a coefficient is in the scan, and what scales it.
  Matrix positions;
  std::array<float, 64> factors;
  // Each block's corner, in samples from the slice's.
  std::array<uint8_t, kMaxBlocks> block_x;
  std::array<uint8_t, kMaxBlocks> block_y;
  float middle_code;
  float lowest_code;
  float highest_code;
};

}  // namespace kiln::prores
