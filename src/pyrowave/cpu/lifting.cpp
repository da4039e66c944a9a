#include "pyrowave/cpu/lifting.hpp"

#include "base/aligned_vector.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pyrowave/cpu/lifting.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::pyrowave::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

enum class Direction : uint8_t { kForward, kInverse };
enum class Axis : uint8_t { kAlongRow, kDownColumns };

// The four steps as a pipeline. Each takes a signal's current and previous samples, so a stream of
// pairs goes in and a stream of pairs comes out, a little later. Forwards the pair is (odd sample,
// the even one after it) and the results are high-pass and low-pass; inversely it is (low-pass,
// high-pass) and the results are even and odd samples.
template <Direction kDirection, Axis kAxis>
struct Pipeline {
  struct Results {
    F32 newest_third;  // One position behind the input.
    F32 third;         // Two positions behind, as is fourth.
    F32 fourth;
  };

  HWY_INLINE Pipeline() : previous{Zero(kF32), Zero(kF32), Zero(kF32), Zero(kF32)} {}

  // `row` and `height` place a step down a band, for mirroring at its top and bottom.
  HWY_INLINE Results Step(F32 a, F32 b, int row = 2, int height = 4) {
    const F32 old_b = Delay(0, b);
    F32 first = Lift<0>(a, b, row == 0 ? b : old_b);
    if (row == height) first = previous[1];
    const F32 old_first = Delay(1, first);
    const F32 second = Lift<1>(old_b, first, old_first);
    const F32 old_second = Delay(2, second);
    F32 third = Lift<2>(old_first, second, row == 1 ? second : old_second);
    if (row == height + 1) third = previous[3];
    const F32 old_third = Delay(3, third);
    return {third, old_third, Lift<3>(old_second, third, old_third)};
  }

  HWY_INLINE F32 Delay(int signal, F32 current) {
    const F32 old = Exchange(previous[signal], current);
    return kAxis == Axis::kAlongRow ? ShiftInLane(current, old) : old;
  }

  // Only the decoder may fuse: the encoder's bytes must not depend on the CPU.
  template <int kStep>
  static HWY_INLINE F32 Lift(F32 centre, F32 left, F32 right) {
    constexpr float kFactors[] = {kAlpha97, kBeta97, kGamma97, kDelta97};
    if constexpr (kDirection == Direction::kForward) {
      return Add(centre, Mul(Add(left, right), Set(kF32, kFactors[kStep])));
    } else {
      return NegMulAdd(Add(left, right), Set(kF32, kFactors[3 - kStep]), centre);
    }
  }

  F32 previous[Lifting::kStateRows];
};

void AnalyseRow(const float* row, int count, float* low, float* high) {
  Pipeline<Direction::kForward, Axis::kAlongRow> pipeline;
  const auto step = [&](int x) HWY_ATTR {
    F32 odd;
    F32 even;
    LoadInterleaved2(kF32, row + 2 * x + 3, odd, even);
    return pipeline.Step(odd, even);
  };
  step(-kLanes32);
  for (int x = 0; x < count; x += kLanes32) {
    const auto results = step(x);
    Store(results.fourth, kF32, low + x);
    Store(results.newest_third, kF32, high + x);
  }
}

void AnalyseColumns(const Lifting::Window& rows, int left, Tile<float> low, Strip& high) {
  // The hardware does not follow this many rows at once.
  for (const float* row : rows) Prefetch(row + left + kBlockSide, kBlockSide);
  for (int x = 0; x < kBlockSide; x += kLanes32) {
    Pipeline<Direction::kForward, Axis::kDownColumns> pipeline;
    pipeline.previous[0] = Load(kF32, rows[0] + left + x);
    HWY_UNROLL(11)
    for (int y = -3; y < kStripRows; ++y) {
      const auto results = pipeline.Step(Load(kF32, rows[2 * y + 7] + left + x),
                                         Load(kF32, rows[2 * y + 8] + left + x));
      if (y < 0) continue;
      Store(results.fourth, kF32, low.top + y * low.stride + x);
      Store(results.newest_third, kF32, high.rows[y] + x);
    }
  }
}

template <bool kAtEdge>
HWY_INLINE void SynthesiseStrip(Tile<const float> low, const Strip& high, int first_row, int height,
                                Tile<float> state, Tile<float> rows) {
  for (int x = 0; x < kBlockSide; x += kLanes32) {
    Pipeline<Direction::kInverse, Axis::kDownColumns> pipeline;
    HWY_UNROLL(4)
    for (int i = 0; i < Lifting::kStateRows; ++i) {
      pipeline.previous[i] = Load(kF32, state.top + i * state.stride + x);
    }
    HWY_UNROLL(8)
    for (int y = 0; y < kStripRows; ++y) {
      const F32 a = Load(kF32, low.top + y * low.stride + x);
      const F32 b = Load(kF32, high.rows[y] + x);
      const auto results =
          kAtEdge ? pipeline.Step(a, b, first_row + y, height) : pipeline.Step(a, b);
      Store(results.fourth, kF32, rows.top + 2 * y * rows.stride + x);
      Store(results.newest_third, kF32, rows.top + (2 * y + 1) * rows.stride + x);
    }
    HWY_UNROLL(4)
    for (int i = 0; i < Lifting::kStateRows; ++i) {
      Store(pipeline.previous[i], kF32, state.top + i * state.stride + x);
    }
  }
}

void SynthesiseColumns(Tile<const float> low, const Strip& high, int first_row, int height,
                       Tile<float> state, Tile<float> rows) {
  if (first_row == 0 || first_row + kStripRows > height) {
    SynthesiseStrip<true>(low, high, first_row, height, state, rows);
  } else {
    SynthesiseStrip<false>(low, high, first_row, height, state, rows);
  }
}

void SynthesiseRow(const float* low, const float* high, int count, float limit, float* row) {
  Pipeline<Direction::kInverse, Axis::kAlongRow> pipeline;
  const auto step = [&](int x) HWY_ATTR {
    return pipeline.Step(LoadU(kF32, low + x + 2), LoadU(kF32, high + x + 2));
  };
  const auto clamped = [&](F32 value) HWY_ATTR {
    return Min(Max(value, Set(kF32, -limit)), Set(kF32, limit));
  };
  step(-kLanes32);
  for (int x = 0; x < count; x += kLanes32) {
    const auto results = step(x);
    StoreZipped(clamped(results.third), clamped(results.fourth), row + 2 * x);
  }
}

}  // namespace

const Lifting& LiftingKernels() {
  static constexpr Lifting kKernels{AnalyseRow, AnalyseColumns, SynthesiseColumns, SynthesiseRow};
  return kKernels;
}

}  // namespace kiln::pyrowave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::pyrowave {

HWY_EXPORT(LiftingKernels);

const Lifting& Lifting::For(const Simd& simd) { return KILN_DISPATCH(simd, LiftingKernels)(); }

}  // namespace kiln::pyrowave
#endif
