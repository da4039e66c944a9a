// Chooses what to send of a strip by squared error + kBitCost * bits, in 16-bit fixed point.
//
// With x a magnitude in steps, the format reconstructs at 0, 1.5, 2.5 and so on. Every choice then
// has a gain that is linear in x, so no squares are needed:
//   - sending 1 instead of 0 gains 3 (x - threshold), its sign bit paid for;
//   - clipping a value from a power of two T to T - 1 loses 2 (x - T), and may save a plane.
// gpu/shaders/quantiser.glsl makes the same choices in floating point.
#if defined(KILN_PYROWAVE_QUANTISER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_PYROWAVE_QUANTISER_INL
#undef KILN_PYROWAVE_QUANTISER_INL
#else
#define KILN_PYROWAVE_QUANTISER_INL
#endif

#include <algorithm>
#include <array>

#include "base/simd-inl.hpp"
#include "pyrowave/constants.hpp"
#include "pyrowave/cpu/coefficients.hpp"
#include "pyrowave/syntax/block.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::pyrowave::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

// Magnitudes carry this many fraction bits, or fewer in strips that need the room.
inline constexpr int kFractionBits = 7;

// The limits of the choices for one scale code, in its own steps and with kFractionBits.
struct Limits {
  constexpr explicit Limits(int scale_code)
      : ratio(ScaleFactor(scale_code) / ScaleFactor(kUsualScaleCode)) {
    const float bit = kBitCost / (ratio * ratio) * (1 << kFractionBits);
    threshold = static_cast<int16_t>(0.75F * (1 << kFractionBits) + bit / 3);
    clipping = static_cast<int16_t>(8 * bit / 2);
    first_plane = static_cast<int16_t>(8 * bit / 3);
    tables = static_cast<int16_t>(24 * bit / 3);
  }

  float ratio;  // Of this code's step to the usual one.
  int16_t threshold = 0;
  int16_t clipping = 0;     // The most that saving a plane may lose.
  int16_t first_plane = 0;  // What a subblock must gain to have a plane.
  int16_t tables = 0;       // What an 8x8 block must gain to be present.
};

// How a strip's stored values become magnitudes in steps.
struct StripScale {
  StripScale() = default;
  HWY_INLINE StripScale(float peak, float block_scale, int finest_code)
      : peak_in_scales(peak / block_scale) {
    const auto largest = static_cast<uint32_t>(peak_in_scales * (1 / ScaleFactor(finest_code)));
    fraction_bits = std::min(kFractionBits, 15 - static_cast<int>(std::bit_width(largest)));
  }

  [[nodiscard]] HWY_INLINE U16 Multiplier(int scale_code) const {
    const float factor = 0x1p16F / StoredStrip::kFullScale / ScaleFactor(scale_code);
    const float multiplier = peak_in_scales * factor * static_cast<float>(1 << fraction_bits);
    return Set(kU16, static_cast<uint16_t>(std::min(multiplier + 0.5F, 65535.0F)));
  }

  [[nodiscard]] HWY_INLINE I16 Limit(int16_t limit) const {
    return Set(kI16, static_cast<int16_t>(limit >> (kFractionBits - fraction_bits)));
  }

  float peak_in_scales = 0;
  int fraction_bits = 0;
};

// What is sent of a vector of subblocks.
struct Choice {
  I16 planes;
  I16 base_planes;
  I16 scale_code;
  U16 multiplier;
  I16 threshold;
  I16 bits;  // Over an 8x8 block these add up to its bits, and `gain` to its gain, capped.
  I16 gain;
};

using Magnitudes = std::array<I16, kValuesPerSubblock>;

HWY_INLINE I16 AddCapped(I16 a, I16 b) { return SaturatedAdd(a, b); }
HWY_INLINE I16 Excess(I16 value, I16 limit) {
  return BitCast(kI16, SaturatedSub(BitCast(kU16, value), BitCast(kU16, limit)));
}

HWY_INLINE Magnitudes InSteps(const StoredStrip& strip, int lane, U16 multiplier) {
  Magnitudes x{};
  HWY_UNROLL(8)
  for (int v = 0; v < kValuesPerSubblock; ++v) {
    x[v] =
        BitCast(kI16, MulHigh(BitCast(kU16, Abs(Load(kI16, strip.values[v] + lane))), multiplier));
  }
  return x;
}

HWY_INLINE I16 LargestLevel(const Choice& choice) {
  return Sub(ShiftEachLeft(Set(kI16, 1), choice.planes), Set(kI16, 1));
}

HWY_INLINE I16 LevelOf(I16 x, const Choice& choice, I16 largest_level, int fraction_bits) {
  const I16 level = Min(Max(ShiftRightSame(x, fraction_bits), Set(kI16, 1)), largest_level);
  return IfThenElseZero(Gt(x, choice.threshold), level);
}

// The planes that each subblock would have by itself.
HWY_INLINE I16 WantedPlanes(const Magnitudes& x, I16 largest, const StripScale& scale,
                            const Limits& limits) {
  I16 ones = ShiftRightSame(largest, scale.fraction_bits);
  ones = Or(ones, ShiftRight<1>(ones));
  ones = Or(ones, ShiftRight<2>(ones));
  ones = Or(ones, ShiftRight<4>(ones));
  ones = Or(ones, ShiftRight<8>(ones));
  const I16 top_bit = ShiftLeftSame(Sub(ones, ShiftRight<1>(ones)), scale.fraction_bits);
  I16 loss = Zero(kI16);
  HWY_UNROLL(8)
  for (const I16 value : x) loss = AddCapped(loss, Excess(value, top_bit));

  const I16 needed = BitCast(kI16, PopulationCount(BitCast(kU16, ones)));
  const auto clips = Lt(loss, scale.Limit(limits.clipping));
  return Max(Add(needed, VecFromMask(kI16, clips)), Set(kI16, 1));
}

HWY_INLINE Choice ChooseAtScale(const Magnitudes& x, const StripScale& scale, int scale_code) {
  const Limits limits(scale_code);
  const I16 threshold = scale.Limit(limits.threshold);
  I16 largest = Zero(kI16);
  I16 gain = Zero(kI16);
  I16 signs = Zero(kI16);
  HWY_UNROLL(8)
  for (const I16 value : x) {
    largest = Max(largest, value);
    gain = AddCapped(gain, Excess(value, threshold));
    signs = IfThenElse(Gt(value, threshold), Add(signs, Set(kI16, 1)), signs);
  }
  gain = Excess(gain, scale.Limit(limits.first_plane));
  const I16 wanted = IfThenElseZero(Gt(gain, Zero(kI16)), WantedPlanes(x, largest, scale, limits));

  const I16 block_gain = Excess(ReduceBlocks(gain, AddCapped), scale.Limit(limits.tables));
  const auto present = Gt(block_gain, Zero(kI16));
  const I16 most = ReduceBlocks(wanted, [](I16 a, I16 b) HWY_ATTR { return Max(a, b); });
  const I16 base_planes = Excess(most, Set(kI16, 3));
  const I16 planes = IfThenElseZero(present, Max(wanted, base_planes));
  const I16 payload_bits = Add(ShiftLeft<3>(planes), IfThenElseZero(Gt(planes, Zero(kI16)), signs));
  return {.planes = planes,
          .base_planes = base_planes,
          .scale_code = Set(kI16, static_cast<int16_t>(scale_code)),
          .multiplier = scale.Multiplier(scale_code),
          .threshold = threshold,
          .bits = IfThenElseZero(present, Add(payload_bits, Set(kI16, 24 / 8))),
          .gain = ShiftRight<3>(Min(block_gain, Set(kI16, 1023)))};
}

// Squared error plus the cost of the bits for each 8x8 block, in 128ths of the usual step squared.
HWY_INLINE I16 CostOf(const Magnitudes& x, const Choice& choice, const StripScale& scale,
                      int scale_code) {
  const int fraction_bits = scale.fraction_bits;
  const I16 largest_level = LargestLevel(choice);
  const I16 half = Set(kI16, static_cast<int16_t>(1 << fraction_bits >> 1));
  const I16 cap = Set(kI16, static_cast<int16_t>((8 << fraction_bits) - 1));
  U16 squares = Zero(kU16);  // In 512ths.
  HWY_UNROLL(8)
  for (const I16 value : x) {
    const I16 level = LevelOf(value, choice, largest_level, fraction_bits);
    const I16 whole = ShiftLeftSame(level, fraction_bits);
    const I16 error = Abs(Sub(value, Add(whole, Min(whole, half))));
    const I16 scaled = ShiftLeftSame(Min(error, cap), 12 - fraction_bits);
    squares = SaturatedAdd(squares, BitCast(kU16, MulFixedPoint15(scaled, scaled)));
  }
  const float ratio = Limits(scale_code).ratio;
  const U16 error = MulHigh(squares, Set(kU16, static_cast<uint16_t>(ratio * ratio * 0x1p14F)));
  const I16 rate = Mul(choice.bits, Set(kI16, static_cast<int16_t>((kBitCost * 256 + 1) / 2)));
  return ReduceBlocks(AddCapped(BitCast(kI16, Min(error, Set(kU16, 32767))), rate), AddCapped);
}

template <kiln_effort kEffort>
HWY_INLINE Choice Choose(const StoredStrip& strip, int lane, const StripScale& scale) {
  if constexpr (kEffort == KILN_EFFORT_DEFAULT) {
    return ChooseAtScale(InSteps(strip, lane, scale.Multiplier(kUsualScaleCode)), scale,
                         kUsualScaleCode);
  } else {
    Choice best{};
    I16 lowest_cost = Zero(kI16);
    for (int code = kFinestScaleCode; code <= kCoarsestScaleCode; ++code) {
      const Magnitudes x = InSteps(strip, lane, scale.Multiplier(code));
      const Choice choice = ChooseAtScale(x, scale, code);
      const I16 cost = CostOf(x, choice, scale, code);
      const auto better = code == kFinestScaleCode ? Eq(cost, cost) : Lt(cost, lowest_cost);
      lowest_cost = IfThenElse(better, cost, lowest_cost);
      best = {IfThenElse(better, choice.planes, best.planes),
              IfThenElse(better, choice.base_planes, best.base_planes),
              IfThenElse(better, choice.scale_code, best.scale_code),
              IfThenElse(RebindMask(kU16, better), choice.multiplier, best.multiplier),
              IfThenElse(better, choice.threshold, best.threshold),
              IfThenElse(better, choice.bits, best.bits),
              IfThenElse(better, choice.gain, best.gain)};
    }
    return best;
  }
}

}  // namespace kiln::pyrowave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
