// The scaler's arithmetic on rows. It is unfused, and sums in the same order on every CPU.
#pragma once

#include <array>

#include "base/simd.hpp"
#include "picture/scale_taps.hpp"

namespace kiln {

inline constexpr int kMaxBatchRows = 16;

// Rows of one plane that are made together. Rows of words are aligned, with a RowBuffer's margins.
struct ScaleBatch {
  // For each of them: the source's rows from its window's first on, and their weights.
  std::array<const uint8_t* const*, kMaxBatchRows> windows;
  std::array<const uint32_t*, kMaxBatchRows> weights;
  int window_words;
  const Taps& across;
  // Room for a word from each row in each of the source's words, and for a row's margin.
  uint32_t* columns;
  Affine to_results;
  float* results;
  ptrdiff_t results_stride;
};

struct ScaleKernels {
  static const ScaleKernels& For(const Simd& simd);

  int batch_rows;
  // By Words.
  std::array<void (*)(const ScaleBatch& batch), 2> filter;

  // Both fill some columns of a row of pairs. The first takes a plane of one component, or of
  // 8-bit RGBA or BGRA, and reads no other columns.
  void (*pair_codes)(const PixelFormat& format, int component, const uint8_t* from, Range columns,
                     int16_t* to);
  void (*pair_floats)(const float* from, Affine to_pairs, Range columns, int16_t* to);

  // Picks the alpha of the first of each sample's 2^shift pixels, and weights the colour by it.
  void (*weigh)(const float* color, const float* alpha, int shift, Range columns, float* weighted,
                float* weights);
  // The mean by weight of colours, given their filtered plain values, products and weights.
  void (*unweigh)(const float* plain, const float* weighted, const float* weights, float opaque,
                  int count, float* to);
};

}  // namespace kiln
