#pragma once

#include <bit>

#include "picture/pixel_format.hpp"

namespace kiln::prores {

inline constexpr int kMacroblockSide = 16;
inline constexpr int kMaxSliceWidth = 8;
inline constexpr int kMaxBlocks = 4 * kMaxSliceWidth;  // Of one component of a slice.
inline constexpr int kMaxCoefficients = 64 * kMaxBlocks;

constexpr int BlocksPerMacroblock(kiln_chroma chroma, int component) {
  return 4 >> ShiftX(chroma, component);
}

// How a picture is cut into slices. Every row is cut alike: as many slices of the preferred width
// as fit, and then the binary digits of the remainder.
class SliceGrid {
 public:
  SliceGrid() = default;
  SliceGrid(int width, int height, int slice_width)
      : columns_(DivCeil(width, kMacroblockSide)),
        rows_(DivCeil(height, kMacroblockSide)),
        slice_width_(slice_width) {}

  // Both in macroblocks.
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int slices_per_row() const {
    return columns_ / slice_width_ + std::popcount(static_cast<unsigned>(columns_ % slice_width_));
  }
  [[nodiscard]] int slice_count() const { return rows_ * slices_per_row(); }

  // The macroblock columns of a row's slice.
  [[nodiscard]] Range ColumnsOf(int slice) const {
    const int whole = std::min(slice, columns_ / slice_width_);
    Range columns{0, whole * slice_width_};
    for (int i = whole; i <= slice; ++i) columns = ColumnsAfter(columns);
    return columns;
  }
  // Those of the slice that follows another.
  [[nodiscard]] Range ColumnsAfter(Range before) const {
    const auto left = static_cast<unsigned>(std::min(columns_ - before.end, slice_width_));
    return {before.end, before.end + static_cast<int>(std::bit_floor(left))};
  }

 private:
  int columns_ = 0;
  int rows_ = 0;
  int slice_width_ = kMaxSliceWidth;
};

}  // namespace kiln::prores
