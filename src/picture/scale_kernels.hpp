// The scaler's arithmetic on rows. It is unfused, and sums in the same order on every CPU.
#pragma once

#include <span>

#include "base/simd.hpp"
#include "picture/scale_taps.hpp"

namespace kiln {

struct ScaleKernels {
  static const ScaleKernels& For(const Simd& simd);

  // The weighted sum of `count` samples from the start of each row. `to` is aligned.
  void (*filter_down)(std::span<const float* const> rows, const float* weights, int count,
                      float* to);
  // Reads up to three samples past the taps' last, which must be finite.
  void (*filter_across)(const Taps& taps, const float* from, float* to);
  // Picks the alpha of the first of each sample's 2^shift pixels, and weights the colour by it.
  void (*weigh)(const float* color, const float* alpha, int shift, Range columns, float* weighted,
                float* weights);
  // Turns filtered colours into the mean by weight, given their filtered products and weights.
  void (*unweigh)(const float* weighted, const float* weights, float opaque, int count,
                  float* color);
};

}  // namespace kiln
