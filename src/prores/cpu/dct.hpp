// The 8x8 transform of all blocks of one component of a slice. Coefficients are in the stream's
// order, by scan position and then by block, which suits one block in each lane of a vector.
#pragma once

#include <array>
#include <cstdint>

#include "base/simd.hpp"
#include "prores/cpu/sample_rows.hpp"
#include "prores/syntax/headers.hpp"

namespace kiln::prores {

// Kernels may read this many coefficients past a list.
inline constexpr int kListPadding = 32;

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

struct Levels {
  const int16_t* list;
  int used;  // The list's other levels are zero.
  int blocks;
  int scale;
};

struct Dct {
  static const Dct& For(const Simd& simd);

  void (*inverse)(const DctPlan& plan, const Levels& levels, SliceSamples to);
  void (*forward)(const DctPlan& plan, SliceSamples from, int blocks, int16_t* coefficients);
};

}  // namespace kiln::prores
