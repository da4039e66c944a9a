// Both blocks are decoded a strip at a time, each as if it were a band of its own. Squares are
// summed down the columns, and only then across, so vectors of any width give the same result.

#include "pyrowave/packets/block_comparer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pyrowave/packets/block_comparer.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::pyrowave::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

void AddSquares(const Strip& now, const Strip& before, BlockComparer::ColumnSums& sums) {
  for (int x = 0; x < kBlockSide; x += kLanes32) {
    F32 change = Load(kF32, sums.change + x);
    F32 energy = Load(kF32, sums.energy + x);
    for (int y = 0; y < kStripRows; ++y) {
      const F32 value = Load(kF32, now.rows[y] + x);
      const F32 difference = Sub(value, Load(kF32, before.rows[y] + x));
      change = Add(change, Mul(difference, difference));
      energy = Add(energy, Mul(value, value));
    }
    Store(change, kF32, sums.change + x);
    Store(energy, kF32, sums.energy + x);
  }
}

}  // namespace kiln::pyrowave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::pyrowave {
namespace {

constexpr Band kLoneBlock{.width = kBlockSide, .height = kBlockSide, .columns = 1, .rows = 1};

}  // namespace

HWY_EXPORT(AddSquares);

BlockComparer::BlockComparer(const Simd& simd, const Layout& layout)
    : add_squares_(KILN_DISPATCH(simd, AddSquares)),
      indices_{FrameIndex(layout), FrameIndex(layout)},
      readers_{BandReader(simd, kLoneBlock, 1), BandReader(simd, kLoneBlock, 1)} {}

BlockComparer::Difference BlockComparer::Compare(Bytes now, Bytes before, Area area) {
  for (int i = 0; i < 2; ++i) {
    indices_[i].ListOnly(kLoneBlock.first_block, i == 0 ? now : before);
    readers_[i].Open(indices_[i], area.strips.begin);
  }
  ColumnSums sums{};
  Strip scratch[2];
  for (int strip = area.strips.begin; strip < area.strips.end; ++strip)
    add_squares_(readers_[0].Read(0, strip, scratch[0]), readers_[1].Read(0, strip, scratch[1]),
                 sums);

  Difference difference{};
  for (int x = area.columns.begin; x < area.columns.end; ++x) {
    difference.change += sums.change[x];
    difference.energy += sums.energy[x];
  }
  return difference;
}

}  // namespace kiln::pyrowave
#endif
