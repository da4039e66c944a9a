#pragma once

#include <memory>
#include <vector>

#include "picture/rows.hpp"
#include "pyrowave/cpu/band_reader.hpp"
#include "pyrowave/cpu/lifting.hpp"

namespace kiln::pyrowave {

// The inverse transform of one component from one level up, as a stream of rows. A level decodes
// eight rows of its bands just before it needs them and asks the next level for eight of LL, so no
// band ever exists whole and all five levels stay in the cache.
class Synthesis {
 public:
  Synthesis(const Simd& simd, const Layout& layout, int component, int level);

  void Open(const FrameIndex& frame, int first_row);
  // Rows are asked for in order. Samples are clamped to +-limit.
  void ProduceRow(int y, float limit, float* row);

  // The lowest block so far that ran out of signs, or FrameIndex::kAbsent.
  [[nodiscard]] uint32_t short_block() const;

 private:
  static constexpr int kRows = 2 * kStripRows;

  void LiftStripRow(int strip_row);
  void MirrorEnds(float* low, float* high) const;

  const Lifting& lifting_;
  int width_;  // Of a band, as is height_.
  int height_;
  std::unique_ptr<Synthesis> coarser_;
  std::vector<BandReader> readers_;  // HL, LH, HH, and LL at the coarsest level.
  RowBuffer low_band_;
  // These two hold the rows of the left bands, LL and LH, and then those of the right bands.
  RowBuffer state_;
  RowBuffer lifted_;
  int next_strip_row_ = 0;
};

}  // namespace kiln::pyrowave
