#pragma once

#include <cstddef>
#include <cstdint>

#include "base/simd.hpp"
#include "prores/ladder.hpp"

namespace kiln::prores {

// Quantises and codes one colour component of a slice. Both functions make the same choices.
struct LevelWriter {
  static const LevelWriter& For(const Simd& simd);

  // In bytes.
  size_t (*measure)(const int16_t* coefficients, int blocks, const Quantiser& quantiser);
  // Returns the end. May overwrite kStringPadding bytes after it.
  uint8_t* (*write)(const int16_t* coefficients, int blocks, const Quantiser& quantiser,
                    uint8_t* to);
};

}  // namespace kiln::prores
