// Down the picture, a vector holds neighbouring columns, which share their weights. Across it, each
// result has its own window, so each 128-bit block of a vector takes four taps of one result at a
// time. Transposing four such vectors brings a result's four partial sums into one lane. Blocks are
// the same at every vector width, and therefore so is the order of the sums.

#include "picture/scale_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "picture/scale_kernels.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

void FilterDown(std::span<const float* const> rows, const float* weights, int count, float* to) {
  // Enough sums at once to hide an addition's latency, and no more than a row's margin holds.
  constexpr int kVectors = std::min(8, 64 / kLanes32);
  for (int x = 0; x < count; x += kVectors * kLanes32) {
    F32 sums[kVectors];
    HWY_UNROLL(8)
    for (int i = 0; i < kVectors; ++i)
      sums[i] = Mul(LoadU(kF32, rows[0] + x + i * kLanes32), Set(kF32, weights[0]));
    for (size_t tap = 1; tap < rows.size(); ++tap) {
      const F32 weight = Set(kF32, weights[tap]);
      HWY_UNROLL(8)
      for (int i = 0; i < kVectors; ++i)
        sums[i] = Add(sums[i], Mul(LoadU(kF32, rows[tap] + x + i * kLanes32), weight));
    }
    HWY_UNROLL(8)
    for (int i = 0; i < kVectors; ++i) Store(sums[i], kF32, to + x + i * kLanes32);
  }
}

// kSteps is 0 for any number of them. A fixed number lets each window's address stay in a register.
template <int kSteps>
void FilterAcrossInSteps(const Taps& taps, const float* from, float* to) {
  constexpr int kStepWeights = Taps::kTapsPerStep * Taps::kResultsPerGroup;
  const int steps = kSteps != 0 ? kSteps : DivCeil(taps.length(), Taps::kTapsPerStep);
  const int count = taps.axis().count;
  const int* firsts = taps.firsts();
  const float* all_weights = taps.weights();
  for (int x = 0; x < count; x += kLanes32) {
    const int member = x & (Taps::kResultsPerGroup - 1);
    const float* weights =
        all_weights + static_cast<ptrdiff_t>(x - member) * steps * Taps::kTapsPerStep + member;
    const auto products = [&](int lane, int step) HWY_ATTR {
      const U8 samples = LoadEveryFourth(kU8, lane, [&](int result) HWY_ATTR {
        return reinterpret_cast<const uint8_t*>(from + firsts[x + result] +
                                                step * Taps::kTapsPerStep);
      });
      return Mul(BitCast(kF32, samples),
                 Load(kF32, weights + step * kStepWeights + lane * (kStepWeights / 4)));
    };
    const auto partial_sums = [&](int lane) HWY_ATTR {
      F32 sums = products(lane, 0);
      HWY_UNROLL(4)
      for (int step = 1; step < steps; ++step) sums = Add(sums, products(lane, step));
      return sums;
    };
    Store(SumsOfBlocks(partial_sums(0), partial_sums(1), partial_sums(2), partial_sums(3)), kF32,
          to + x);
  }
}

void FilterAcross(const Taps& taps, const float* from, float* to) {
  constexpr std::array kBySteps{FilterAcrossInSteps<0>, FilterAcrossInSteps<1>,
                                FilterAcrossInSteps<2>, FilterAcrossInSteps<3>,
                                FilterAcrossInSteps<4>, FilterAcrossInSteps<5>};
  const size_t steps = DivCeil(taps.length(), Taps::kTapsPerStep);
  kBySteps[steps < kBySteps.size() ? steps : 0](taps, from, to);
}

void Weigh(const float* color, const float* alpha, int shift, Range columns, float* weighted,
           float* weights) {
  for (int x = columns.begin; x < columns.end; x += kLanes32) {
    F32 weight = LoadU(kF32, alpha + x);
    F32 unused;
    if (shift != 0) LoadInterleaved2(kF32, alpha + 2 * x, weight, unused);
    StoreU(Mul(LoadU(kF32, color + x), weight), kF32, weighted + x);
    StoreU(weight, kF32, weights + x);
  }
}

void Unweigh(const float* weighted, const float* weights, float opaque, int count, float* color) {
  const F32 faint = Set(kF32, kFaintAlpha * opaque);
  const F32 per_faint = Set(kF32, 1 / (kFaintAlpha * opaque));
  for (int x = 0; x < count; x += kLanes32) {
    const F32 plain = Load(kF32, color + x);
    const F32 weight = Load(kF32, weights + x);
    const F32 share = Clamp(Mul(weight, per_faint), Zero(kF32), Set(kF32, 1));
    const F32 excess = Div(Sub(Load(kF32, weighted + x), Mul(weight, plain)), Max(weight, faint));
    Store(Add(plain, Mul(share, excess)), kF32, color + x);
  }
}

}  // namespace

const ScaleKernels& KernelsForScaling() {
  static constexpr ScaleKernels kKernels{FilterDown, FilterAcross, Weigh, Unweigh};
  return kKernels;
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(KernelsForScaling);

const ScaleKernels& ScaleKernels::For(const Simd& simd) {
  return KILN_DISPATCH(simd, KernelsForScaling)();
}

}  // namespace kiln
#endif
