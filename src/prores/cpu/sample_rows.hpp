#pragma once

#include <cstdint>

#include "base/aligned_vector.hpp"
#include "picture/picture_view.hpp"
#include "prores/syntax/slice_grid.hpp"

namespace kiln::prores {

// Samples of one component, from the top left corner of a slice.
struct SliceSamples {
  uint16_t* top_left;
  ptrdiff_t stride;

  [[nodiscard]] uint16_t* Row(int y) const { return top_left + y * stride; }
};

// A few whole macroblock rows of a picture, in 16-bit planes that stay in the cache.
class SampleRows {
 public:
  // Allocates only if it has never held as much. Macroblocks have `side` samples each way.
  void Reserve(int width, kiln_chroma chroma, bool has_alpha, int macroblock_rows,
               int side = kMacroblockSide);
  void MoveTo(int first_macroblock_row) { first_row_ = first_macroblock_row; }

  [[nodiscard]] SliceSamples At(int component, int macroblock_column, int macroblock_row);
  // As a picture of `height` rows, of which only those held here may be used.
  [[nodiscard]] PictureView View(int height, int depth);

 private:
  int width_ = 0;
  int side_ = 0;
  kiln_chroma chroma_ = KILN_CHROMA_422;
  bool has_alpha_ = false;
  int first_row_ = 0;
  std::array<size_t, kMaxComponents> offsets_{};
  std::array<ptrdiff_t, kMaxComponents> strides_{};
  AlignedVector<uint16_t> samples_;
};

}  // namespace kiln::prores
