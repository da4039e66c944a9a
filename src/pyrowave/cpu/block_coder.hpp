#pragma once

#include <cstdint>

#include "base/simd.hpp"
#include "pyrowave/cpu/coefficients.hpp"

namespace kiln::pyrowave {

struct BlockSettings {
  float band_scale;
  // Such a block is sent even if it is empty, so that a receiver can tell it from a lost one.
  bool required;
  int max_words;
};

// Quantises and codes 32x32 blocks. Both functions make the same choices.
struct BlockCoder {
  static const BlockCoder& For(const Simd& simd, kiln_effort effort);

  // The block's size in words, or 0 if it is not worth sending.
  int (*measure)(const StoredBlock& block, BlockSettings settings);
  // Writes exactly the measured words.
  void (*write)(const StoredBlock& block, BlockSettings settings, uint32_t index, uint32_t sequence,
                uint8_t* to);
};

}  // namespace kiln::pyrowave
