#include "prores/cpu/sample_rows.hpp"

namespace kiln::prores {

void SampleRows::Reserve(int width, kiln_chroma chroma, bool has_alpha, int macroblock_rows,
                         int side) {
  constexpr int kSamplesPerLine = kCacheLine / sizeof(uint16_t);
  width_ = width;
  side_ = side;
  chroma_ = chroma;
  has_alpha_ = has_alpha;
  size_t size = 0;
  for (int c = 0; c < (has_alpha ? kMaxComponents : kColorComponents); ++c) {
    // An odd number of cache lines keeps a block's rows from sharing cache sets.
    const int lines = DivCeil(RoundUp(width, side_) >> ShiftX(chroma, c), kSamplesPerLine) | 1;
    offsets_[c] = size;
    strides_[c] = lines * kSamplesPerLine;
    size += CheckedProduct(strides_[c], macroblock_rows * side_);
  }
  if (size > samples_.size()) samples_ = AlignedVector<uint16_t>(size);
}

SliceSamples SampleRows::At(int component, int macroblock_column, int macroblock_row) {
  const SliceSamples plane{&samples_[offsets_[component]], strides_[component]};
  return {plane.Row(side_ * (macroblock_row - first_row_)) +
              (side_ * macroblock_column >> ShiftX(chroma_, component)),
          plane.stride};
}

PictureView SampleRows::View(int height, int depth) {
  PictureView view{.format = PixelFormat::Planar(chroma_, depth, has_alpha_),
                   .width = width_,
                   .height = height,
                   .first_row = side_ * first_row_};
  for (int c = 0; c < view.format.plane_count(); ++c) {
    view.planes[c] = {reinterpret_cast<uint8_t*>(&samples_[offsets_[c]]), 2 * strides_[c]};
  }
  return view;
}

}  // namespace kiln::prores
