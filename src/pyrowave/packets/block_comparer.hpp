#pragma once

#include <array>
#include <vector>

#include "pyrowave/cpu/band_reader.hpp"

namespace kiln::pyrowave {

// Measures how the coefficients of one block differ between two frames.
class BlockComparer {
 public:
  // Sums of squares.
  struct Difference {
    float change;
    float energy;  // Of the newer coefficients.
  };
  // The same for each column of a block.
  struct alignas(kCacheLine) ColumnSums {
    float change[kBlockSide];
    float energy[kBlockSide];
  };
  struct Area {
    Range columns{0, kBlockSide};
    Range strips{0, kStripsPerBlock};
  };

  BlockComparer(const Simd& simd, const Layout& layout);

  // The blocks are as FrameIndex::ListOnly needs them.
  Difference Compare(Bytes now, Bytes before, Area area);

 private:
  void (*add_squares_)(const Strip& now, const Strip& before, ColumnSums& sums);
  // Each pair is for the newer block and then for the older.
  std::array<FrameIndex, 2> indices_;
  std::array<BandReader, 2> readers_;
};

}  // namespace kiln::pyrowave
