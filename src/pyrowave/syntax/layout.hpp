#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "framekiln/framekiln.h"
#include "picture/pixel_format.hpp"

namespace kiln::pyrowave {

inline constexpr int kLevels = 5;  // Level 0 is the finest.
inline constexpr int kCoarsestLevel = kLevels - 1;
inline constexpr int kBlockSide = 32;
inline constexpr uint32_t kMaxSide = 16384;

// Bit 0 is set if the band is high-pass across, and bit 1 if it is high-pass down.
enum Orientation : uint8_t { kLL, kHL, kLH, kHH };

struct Band {
  int index;
  int level;
  int component;
  Orientation orientation;
  int width;
  int height;
  int columns;  // Of 32x32 blocks.
  int rows;
  int first_block;
};

// The bands of a picture and the numbers of their blocks.
class Layout {
 public:
  // Fails for a size or a subsampling that the format lacks.
  Layout(uint32_t width, uint32_t height, kiln_chroma chroma);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] kiln_chroma chroma() const { return chroma_; }

  // The level whose inverse transform gives the component's samples.
  [[nodiscard]] int FinestLevel(int component) const { return ShiftY(chroma_, component); }
  [[nodiscard]] int BandWidth(int level) const { return Padded(width_) / 2 >> level; }
  [[nodiscard]] int BandHeight(int level) const { return Padded(height_) / 2 >> level; }

  // In the order of their blocks.
  [[nodiscard]] std::span<const Band> bands() const { return bands_; }
  // LL exists only at the coarsest level.
  [[nodiscard]] const Band& BandAt(int level, int component, Orientation orientation) const {
    return bands_[high_high_[level][component] - (kHH - orientation)];
  }

  [[nodiscard]] int block_count() const { return block_count_; }
  // These come first, and every frame of ours carries all of them.
  [[nodiscard]] int coarsest_block_count() const {
    return BandAt(kCoarsestLevel - 1, 0, kHL).first_block;
  }

  // Room for frames of 4 bits a pixel, so that a stream's buffers need not grow with its budget.
  [[nodiscard]] size_t ample_frame_bytes() const {
    return CheckedProduct(width_, height_) / 2 + (size_t{64} << 10);
  }

 private:
  static int Padded(int size) { return std::max(RoundUp(size, 32), 128); }

  int width_;
  int height_;
  kiln_chroma chroma_;
  std::vector<Band> bands_;
  std::array<std::array<int, kColorComponents>, kLevels> high_high_{};
  int block_count_ = 0;
};

// Why the format cannot hold such a picture, or null.
const char* ShapeFault(uint32_t width, uint32_t height, kiln_chroma chroma);

}  // namespace kiln::pyrowave
