// Describes levels, planes and colour to the kernels of both directions.
#pragma once

#include <array>

#include "picture/color.hpp"
#include "picture/plane_words.hpp"
#include "pyrowave/gpu/kernels.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

class Geometry {
 public:
  explicit Geometry(const Layout& layout);

  // The LL bands that pass between levels.
  [[nodiscard]] size_t low_band_bytes() const { return size_t{16} * low_band_quads_; }
  // Four words for each 8x8 block.
  [[nodiscard]] size_t index_bytes() const { return size_t{16} * 16 * layout_.block_count(); }
  [[nodiscard]] int block_count() const { return layout_.block_count(); }
  [[nodiscard]] int group_count() const { return DivCeil(layout_.block_count(), kBlocksPerGroup); }

  // The components for which a level's finer side is an LL band, and those for which it is a plane.
  [[nodiscard]] Range ComponentsWithLowBand(int level) const;
  [[nodiscard]] Range ComponentsWithPlane(int level) const;

  [[nodiscard]] LevelArguments Level(int level, int first_component) const;
  // The size of the LL band on a level's finer side.
  [[nodiscard]] PlaneArguments FineLowBand(int level) const;
  [[nodiscard]] PlaneArguments Planes(PixelFormat format, const PlaneWords& words,
                                      int first_component) const;
  // Planes of 16 bits in the stream's subsampling, after a picture in the same buffer.
  [[nodiscard]] PixelFormat scratch_format() const;
  [[nodiscard]] PictureView scratch_shape() const {
    return {scratch_format(), layout_.width(), layout_.height()};
  }
  [[nodiscard]] PlaneWords ScratchPlanes(uint32_t first_word) const;
  [[nodiscard]] uint32_t chroma_scratch_words() const;

 private:
  [[nodiscard]] int LowBandQuads(int level) const;

  const Layout& layout_;
  std::array<int, kLevels> low_band_offsets_{};
  int low_band_quads_ = 0;
};

// The workgroups of a transform, and the flag for their tiles.
struct Tiling {
  Tiling(int width, int height, Range components, bool is_low_band);

  int flag;
  Grid grid;
};

// The transform's samples as 16-bit codes, for planes that only pass between two steps.
SampleSpace ScratchSpace(SampleSpace transform);

// Whether kernels read and write this RGB format themselves: a pixel is one word.
bool IsWordRgb(PixelFormat format);

}  // namespace kiln::pyrowave
