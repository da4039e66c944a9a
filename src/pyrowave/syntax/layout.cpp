#include "pyrowave/syntax/layout.hpp"

#include "base/error.hpp"

namespace kiln::pyrowave {

const char* ShapeFault(uint32_t width, uint32_t height, kiln_chroma chroma) {
  if (width == 0 || height == 0 || width > kMaxSide || height > kMaxSide) {
    return "PyroWave pictures have 1 to 16384 pixels a side";
  }
  if (chroma != KILN_CHROMA_420 && chroma != KILN_CHROMA_444) {
    return "PyroWave pictures are 4:2:0 or 4:4:4";
  }
  if (chroma == KILN_CHROMA_420 && (width % 2 != 0 || height % 2 != 0)) {
    return "PyroWave needs an even width and height for 4:2:0";
  }
  return nullptr;
}

Layout::Layout(uint32_t width, uint32_t height, kiln_chroma chroma)
    : width_(static_cast<int>(width)), height_(static_cast<int>(height)), chroma_(chroma) {
  if (const char* fault = ShapeFault(width, height, chroma)) {
    Fail(KILN_ERROR_INVALID_ARGUMENT, "cannot code ", width, "x", height, ": ", fault);
  }
  for (int level = kCoarsestLevel; level >= 0; --level) {
    const int columns = DivCeil(BandWidth(level), kBlockSide);
    const int rows = DivCeil(BandHeight(level), kBlockSide);
    for (int component = 0; component < kColorComponents; ++component) {
      if (level < FinestLevel(component)) continue;
      for (const Orientation orientation : {kLL, kHL, kLH, kHH}) {
        if (orientation == kLL && level != kCoarsestLevel) continue;
        bands_.push_back({static_cast<int>(bands_.size()), level, component, orientation,
                          BandWidth(level), BandHeight(level), columns, rows, block_count_});
        block_count_ += columns * rows;
      }
      high_high_[level][component] = bands_.back().index;
    }
  }
}

}  // namespace kiln::pyrowave
