#pragma once

#include <array>
#include <cstdint>

#include "base/simd.hpp"
#include "prores/cpu/dct.hpp"
#include "prores/ladder.hpp"

namespace kiln::prores {

struct SliceCoefficients {
  std::array<int16_t*, kColorComponents> lists;
  std::array<int, kColorComponents> blocks;
};

// Chooses a slice's quantiser, among those near a rung, and its levels, for the least squared error
// plus the rung's price for their real codewords.
struct Trellis {
  static const Trellis& For(const Simd& simd);

  // Writes coefficients that the returned rung takes to just those levels.
  const Rung& (*choose)(const SliceCoefficients& slice, const Ladder& ladder, int rung,
                        const SliceCoefficients& chosen);
};

}  // namespace kiln::prores
