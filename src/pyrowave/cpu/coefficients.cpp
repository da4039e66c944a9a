#include "pyrowave/cpu/coefficients.hpp"

#include "pyrowave/cpu/lifting.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pyrowave/cpu/coefficients.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::pyrowave::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// Far below the finest step, yet safe to divide by.
constexpr float kNegligiblePeak = 0x1p-24F;

HWY_INLINE float PeakOf(const Strip& strip) {
  F32 peaks[2] = {Zero(kF32), Zero(kF32)};
  HWY_UNROLL(8)
  for (const auto& row : strip.rows) {
    for (int x = 0; x < kBlockSide; x += 2 * kLanes32) {
      peaks[0] = Max(peaks[0], Abs(Load(kF32, row + x)));
      peaks[1] = Max(peaks[1], Abs(Load(kF32, row + x + kLanes32)));
    }
  }
  return GetLane(MaxOfLanes(kF32, Max(peaks[0], peaks[1])));
}

// Returns the strip's peak.
template <bool kPassesCache>
float NarrowStrip(const Strip& strip, StoredStrip& stored) {
  if (!kPassesCache) Prefetch(&stored + 1);
  const float peak = PeakOf(strip);
  if (peak < kNegligiblePeak) return 0;

  const F32 scale = Set(kF32, StoredStrip::kFullScale / peak);
  for (int x = 0; x < kBlockSide; x += kLanes16) {
    const auto row = [&](int y) HWY_ATTR {
      return BitCast(
          kI16, NarrowTo16(RoundInRange(Mul(Load(kF32, strip.rows[y] + x), scale)),
                           RoundInRange(Mul(Load(kF32, strip.rows[y] + x + kLanes32), scale))));
    };
    // A subblock's even values lie in an even row. Turning four such rows on their side gives the
    // four subblocks of a column; columns c and c + 4 hold the same value of all eight.
    HWY_UNROLL(2)
    for (int parity = 0; parity < 2; ++parity) {
      I16 upper[2];
      I16 lower[2];
      ZipBlocks<int16_t>(row(parity), row(2 + parity), upper[0], upper[1]);
      ZipBlocks<int16_t>(row(4 + parity), row(6 + parity), lower[0], lower[1]);
      I16 left[2];
      I16 right[2];
      ZipBlocks<int32_t>(upper[0], lower[0], left[0], left[1]);
      ZipBlocks<int32_t>(upper[1], lower[1], right[0], right[1]);
      for (int pair = 0; pair < 2; ++pair) {
        I16 columns[2];
        ZipBlocks<int64_t>(left[pair], right[pair], columns[0], columns[1]);
        for (int i = 0; i < 2; ++i) {
          int16_t* to = stored.values[4 * pair + 2 * i + parity] + x;
          kPassesCache ? Stream(columns[i], kI16, to) : Store(columns[i], kI16, to);
        }
      }
    }
  }
  return peak;
}

}  // namespace

// Narrower vectors would write lines in pieces, which only a cache gathers well.
Coefficients::Narrow Narrower(size_t stored_bytes) {
  constexpr size_t kCacheBytes = size_t{16} << 20;
  return stored_bytes > kCacheBytes && kVectorBytes == kCacheLine ? NarrowStrip<true>
                                                                  : NarrowStrip<false>;
}

}  // namespace kiln::pyrowave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::pyrowave {

HWY_EXPORT(Narrower);

Coefficients::Coefficients(const Simd& simd, const Layout& layout)
    : narrow_(KILN_DISPATCH(
          simd, Narrower)(sizeof(StoredStrip) * kStripsPerBlock * layout.block_count())),
      strips_(CheckedProduct(layout.block_count(), kStripsPerBlock)),
      peaks_(strips_.size()) {
  places_.reserve(layout.block_count());
  for (const Band& band : layout.bands()) {
    inverse_gains_.push_back(1 / LiftingGain(band, layout.FinestLevel(band.component)));
    for (int block = 0; block < band.columns * band.rows; ++block) {
      places_.push_back(
          {StripIndex(band, block % band.columns, block / band.columns * kStripsPerBlock),
           static_cast<int16_t>(band.columns), static_cast<int16_t>(band.index)});
    }
  }
}

void Coefficients::Store(const Band& band, int column, int strip_row, const Strip& strip) {
  const int index = StripIndex(band, column, strip_row);
  peaks_[index] = narrow_(strip, strips_[index]) * inverse_gains_[band.index];
}

}  // namespace kiln::pyrowave
#endif
