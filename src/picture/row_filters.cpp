#include "picture/row_filters.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "picture/row_filters.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

HWY_INLINE F32 Between(F32 a, F32 b, float share_of_b) {
  return Add(a, Mul(Sub(b, a), Set(kF32, share_of_b)));
}

void Blend(const float* a, const float* b, float share_of_b, int count, float* to) {
  for (int x = 0; x < count; x += kLanes32) {
    Store(Between(LoadU(kF32, a + x), LoadU(kF32, b + x), share_of_b), kF32, to + x);
  }
}

void DoubleWidth(const float* from, kiln_siting siting, int count, float* to) {
  const bool centered = siting == KILN_SITING_CENTER;
  for (int x = 0; 2 * x < count; x += kLanes32) {
    const F32 here = Load(kF32, from + x);
    StoreZipped(Between(here, LoadU(kF32, from + x - 1), centered ? 0.25F : 0),
                Between(here, LoadU(kF32, from + x + 1), centered ? 0.25F : 0.5F), to + 2 * x);
  }
}

void HalveWidth(const float* from, kiln_siting siting, int count, float* to) {
  F32 previous_odd = Set(kF32, from[-1]);
  for (int x = 0; x < count; x += kLanes32) {
    F32 even;
    F32 odd;
    LoadInterleaved2(kF32, from + 2 * x, even, odd);
    const F32 beside =
        siting == KILN_SITING_CENTER ? odd : Between(odd, ShiftInLane(odd, previous_odd), 0.5F);
    Store(Between(even, beside, 0.5F), kF32, to + x);
    previous_odd = odd;
  }
}

void Mix(const RowSet& from_rows, const Conversion& conversion, int count, const RowSet& to_rows) {
  // Copies stay in registers across the stores.
  const auto matrix = conversion.matrix;
  const RowSet from = from_rows;
  const RowSet to = to_rows;
  for (int x = 0; x < count; x += kLanes32) {
    const F32 first = Load(kF32, from[0] + x);
    const F32 second = Load(kF32, from[1] + x);
    const F32 third = Load(kF32, from[2] + x);
    HWY_UNROLL(3)
    for (int c = 0; c < kColorComponents; ++c) {
      const auto& m = matrix[c];
      Store(Add(Add(Mul(first, Set(kF32, m[0])), Mul(second, Set(kF32, m[1]))),
                Add(Mul(third, Set(kF32, m[2])), Set(kF32, m[3]))),
            kF32, to[c] + x);
    }
  }
}

void RoundToCodes(float* row, Affine to_codes, int count) {
  for (int x = 0; x < count; x += kLanes32) {
    Store(Round(Map(Load(kF32, row + x), to_codes.scale, to_codes.offset)), kF32, row + x);
  }
}

}  // namespace

const RowFilters& Filters() {
  static constexpr RowFilters kFilters{Blend, DoubleWidth, HalveWidth, Mix, RoundToCodes};
  return kFilters;
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(Filters);

const RowFilters& RowFilters::For(const Simd& simd) { return KILN_DISPATCH(simd, Filters)(); }

}  // namespace kiln
#endif
