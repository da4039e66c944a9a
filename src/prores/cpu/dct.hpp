// The 8x8 transform of all blocks of one component of a slice. Coefficients are in the stream's
// order, by scan position and then by block, which suits one block in each lane of a vector.
#pragma once

#include <cstdint>

#include "base/simd.hpp"
#include "prores/cpu/sample_rows.hpp"
#include "prores/dct_plan.hpp"

namespace kiln::prores {

// Kernels may read this many coefficients past a list.
inline constexpr int kListPadding = 32;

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
