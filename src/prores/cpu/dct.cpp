#include "prores/cpu/dct.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "prores/cpu/dct.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::prores::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

using Line = std::array<F32, 8>;

// The factorisation of Arai, Agui and Nakajima, with c(k) for cos(k pi / 16).
constexpr float kC4 = 0.707106781F;
constexpr float kC6 = 0.382683432F;
constexpr float kC2 = 0.923879533F;

HWY_INLINE F32 Times(F32 value, float factor) { return Mul(value, Set(kF32, factor)); }

HWY_INLINE Line InverseButterflies(const Line& f) {
  const F32 sum04 = Add(f[0], f[4]);
  const F32 difference04 = Sub(f[0], f[4]);
  const F32 sum26 = Add(f[2], f[6]);
  const F32 turned26 = MulSub(Sub(f[2], f[6]), Set(kF32, 2 * kC4), sum26);
  const F32 even[] = {Add(sum04, sum26), Add(difference04, turned26), Sub(difference04, turned26),
                      Sub(sum04, sum26)};

  const F32 sum53 = Add(f[5], f[3]);
  const F32 difference53 = Sub(f[5], f[3]);
  const F32 sum17 = Add(f[1], f[7]);
  const F32 difference17 = Sub(f[1], f[7]);
  const F32 shared = Times(Add(difference53, difference17), 2 * kC2);
  const F32 odd0 = Add(sum17, sum53);
  const F32 odd1 = Sub(NegMulAdd(difference53, Set(kF32, 2 * (kC2 + kC6)), shared), odd0);
  const F32 odd2 = MulSub(Sub(sum17, sum53), Set(kF32, 2 * kC4), odd1);
  const F32 odd3 = Sub(NegMulAdd(difference17, Set(kF32, 2 * (kC2 - kC6)), shared), odd2);
  return {Add(even[0], odd0), Add(even[1], odd1), Add(even[2], odd2), Add(even[3], odd3),
          Sub(even[3], odd3), Sub(even[2], odd2), Sub(even[1], odd1), Sub(even[0], odd0)};
}

// Unfused, because the encoder's bytes must not depend on the CPU.
HWY_INLINE Line ForwardButterflies(const F32 (&x)[8]) {
  const F32 outer = Add(Add(x[0], x[7]), Add(x[3], x[4]));
  const F32 inner = Add(Add(x[1], x[6]), Add(x[2], x[5]));
  const F32 outer_step = Sub(Add(x[0], x[7]), Add(x[3], x[4]));
  const F32 turned = Times(Add(Sub(Add(x[1], x[6]), Add(x[2], x[5])), outer_step), kC4);

  const F32 first = Sub(x[0], x[7]);
  const F32 low = Add(Sub(x[3], x[4]), Sub(x[2], x[5]));
  const F32 middle = Times(Add(Sub(x[2], x[5]), Sub(x[1], x[6])), kC4);
  const F32 high = Add(Sub(x[1], x[6]), first);
  const F32 shared = Times(Sub(low, high), kC6);
  const F32 turned_low = Add(Times(low, kC2 - kC6), shared);
  const F32 turned_high = Add(Times(high, kC2 + kC6), shared);
  return {Add(outer, inner),       Add(Add(first, middle), turned_high),
          Add(outer_step, turned), Sub(Sub(first, middle), turned_low),
          Sub(outer, inner),       Add(Sub(first, middle), turned_low),
          Sub(outer_step, turned), Sub(Add(first, middle), turned_high)};
}

// The rows of the blocks in a vector's lanes. Lanes past the last block share a spare row.
template <bool kIsFull>
class BlockRows {
 public:
  HWY_INLINE BlockRows(const DctPlan& plan, SliceSamples samples, int first, int blocks)
      : stride_(2 * samples.stride), count_(blocks - first) {
    for (int lane = 0; lane < (kIsFull ? kLanes32 : count_); ++lane) {
      corners_[lane] = reinterpret_cast<uint8_t*>(samples.Row(plan.block_y[first + lane]) +
                                                  plan.block_x[first + lane]);
    }
  }

  HWY_INLINE uint8_t* At(int lane, int y) {
    return kIsFull || lane < count_ ? corners_[lane] + y * stride_ : spare_;
  }

 private:
  std::array<uint8_t*, kLanes32> corners_;
  ptrdiff_t stride_;
  int count_;
  uint8_t spare_[16] = {};
};

// The same, but averaged over runs of 8 / kSide samples, from the lowest kSide frequencies.
template <size_t kSide>
HWY_INLINE std::array<F32, kSide> InverseButterflies(const std::array<F32, kSide>& f) {
  if constexpr (kSide == 2) {
    const F32 odd = Times(f[1], kC2 * kC4);
    return {Add(f[0], odd), Sub(f[0], odd)};
  } else {
    const F32 even = Times(f[2], kC4);
    const F32 outer = MulAdd(f[1], Set(kF32, kC2), Times(f[3], kC6));
    const F32 inner = MulSub(f[1], Set(kF32, kC6), Times(f[3], kC2));
    return {Add(Add(f[0], even), outer), Add(Sub(f[0], even), inner), Sub(Sub(f[0], even), inner),
            Sub(Add(f[0], even), outer)};
  }
}

// Each word holds two samples of a row of each lane's block.
template <bool kIsFull, size_t kWords>
HWY_INLINE void StoreBlockRows(const std::array<U32, kWords>& words, BlockRows<kIsFull>& samples,
                               int y) {
  if constexpr (kWords == 4) {
    StoreLaneQuads(words, [&](int lane) HWY_ATTR { return samples.At(lane, y); });
  } else {
    HWY_ALIGN uint32_t rows[kLanes32 * kWords];
    if constexpr (kWords == 1) Store(words[0], kU32, rows);
    if constexpr (kWords == 2) StoreInterleaved2(words[0], words[1], kU32, rows);
    HWY_UNROLL(16)
    for (int lane = 0; lane < kLanes32; ++lane)
      hwy::CopyBytes<4 * kWords>(rows + lane * kWords, samples.At(lane, y));
  }
}

// Frequencies from kUsed on are zero, and the compiler drops the work on them.
template <size_t kSide, size_t kUsed, class FrequencyAt>
HWY_INLINE std::array<F32, kSide> InverseLine(FrequencyAt frequency_at) {
  std::array<F32, kSide> line{};
  HWY_UNROLL(8)
  for (size_t i = 0; i < kSide; ++i) line[i] = i < kUsed ? frequency_at(i) : Zero(kF32);
  return InverseButterflies(line);
}

template <bool kIsFull, int kSide, int kUsed = kSide>
void Inverse(const DctPlan& plan, const Levels& levels, SliceSamples to) {
  const int blocks = levels.blocks;
  HWY_ALIGN float rows[kMaxBlocks / kLanes32][kSide][kUsed][kLanes32];
  for (int u = 0; u < kUsed; ++u) {
    std::array<const int16_t*, kUsed> lists;
    F32 factors[kUsed];
    HWY_UNROLL(8)
    for (int v = 0; v < kUsed; ++v) {
      lists[v] = levels.list + plan.positions[8 * v + u] * blocks;
      factors[v] = Set(kF32, plan.factors[8 * v + u] * static_cast<float>(levels.scale));
    }
    for (int first = 0; first < blocks; first += kLanes32) {
      const auto column = InverseLine<kSide, kUsed>([&](size_t v) HWY_ATTR {
        const auto level = LoadU(Rebind<int16_t, decltype(kI32)>(), lists[v] + first);
        return Mul(ConvertTo(kF32, PromoteTo(kI32, level)), factors[v]);
      });
      HWY_UNROLL(8)
      for (int y = 0; y < kSide; ++y) Store(column[y], kF32, rows[first / kLanes32][y][u]);
    }
  }

  // Adding this leaves a rounded code in a float's low bits.
  constexpr float kRounder = 1 << 23;
  const F32 middle = Set(kF32, kRounder + plan.middle_code);
  const F32 lowest = Set(kF32, kRounder + plan.lowest_code);
  const F32 highest = Set(kF32, kRounder + plan.highest_code);
  const auto codes = [&](F32 value) HWY_ATTR {
    return BitCast(kU32, Clamp(Add(value, middle), lowest, highest));
  };
  for (int first = 0; first < blocks; first += kLanes32) {
    BlockRows<kIsFull> samples(plan, to, first, blocks);
    for (int y = 0; y < kSide; ++y) {
      const auto row = InverseLine<kSide, kUsed>(
          [&](size_t u) HWY_ATTR { return Load(kF32, rows[first / kLanes32][y][u]); });
      std::array<U32, kSide / 2> pairs{};
      HWY_UNROLL(4)
      for (int i = 0; i < kSide / 2; ++i)
        pairs[i] = JoinLowHalves(codes(row[2 * i]), codes(row[2 * i + 1]));
      StoreBlockRows(pairs, samples, y);
    }
  }
}

template <bool kIsFull>
void InverseOfAnySize(const DctPlan& plan, const Levels& levels, SliceSamples to) {
  if (plan.block_side == 2) return Inverse<kIsFull, 2>(plan, levels, to);
  if (plan.block_side == 4) return Inverse<kIsFull, 4>(plan, levels, to);
  // Both scans start with the lowest 4x4 frequencies.
  if (levels.used <= 16 * levels.blocks) return Inverse<kIsFull, 8, 4>(plan, levels, to);
  Inverse<kIsFull, 8>(plan, levels, to);
}

// `count` is a power of two.
template <class V>
HWY_INLINE void StoreFirstLanes(V vector, int count, int16_t* to) {
  using D = DFromV<V>;
  if constexpr (MaxLanes(D()) > 2) {
    if (count < int{MaxLanes(D())}) return StoreFirstLanes(LowerHalf(Half<D>(), vector), count, to);
  }
  StoreU(vector, D(), to);
}

template <bool kIsFull>
void Forward(const DctPlan& plan, SliceSamples from, int blocks, int16_t* coefficients) {
  const U16 highest = Set(kU16, static_cast<uint16_t>(plan.highest_code));
  for (int first = 0; first < blocks; first += kLanes32) {
    BlockRows<kIsFull> samples(plan, from, first, blocks);
    F32 columns[8][8];
    for (int y = 0; y < 8; ++y) {
      const auto pairs = LoadLaneQuads([&](int lane) HWY_ATTR { return samples.At(lane, y); });
      F32 codes[8];
      HWY_UNROLL(4)
      for (int i = 0; i < 4; ++i) {
        const U32 pair = BitCast(kU32, Min(BitCast(kU16, pairs[i]), highest));
        codes[2 * i] = ConvertTo(kF32, BitCast(kI32, And(pair, Set(kU32, 0xFFFF))));
        codes[2 * i + 1] = ConvertTo(kF32, BitCast(kI32, ShiftRight<16>(pair)));
      }
      Line row = ForwardButterflies(codes);
      row[0] = Sub(row[0], Set(kF32, 8 * plan.middle_code));
      HWY_UNROLL(8)
      for (int u = 0; u < 8; ++u) columns[u][y] = row[u];
    }

    for (int u = 0; u < 8; ++u) {
      const Line column = ForwardButterflies(columns[u]);
      HWY_UNROLL(8)
      for (int v = 0; v < 8; ++v) {
        constexpr Rebind<int16_t, decltype(kI32)> kNarrow;
        const auto narrow =
            DemoteTo(kNarrow, RoundInRange(Times(column[v], plan.factors[8 * v + u])));
        StoreFirstLanes(narrow, kIsFull ? kLanes32 : blocks,
                        coefficients + plan.positions[8 * v + u] * blocks + first);
      }
    }
  }
}

}  // namespace

const Dct& DctKernels() {
  static constexpr Dct kKernels{
      [](const DctPlan& plan, const Levels& levels, SliceSamples to) {
        (levels.blocks >= kLanes32 ? InverseOfAnySize<true> : InverseOfAnySize<false>)(plan, levels,
                                                                                       to);
      },
      [](const DctPlan& plan, SliceSamples from, int blocks, int16_t* coefficients) {
        (blocks >= kLanes32 ? Forward<true> : Forward<false>)(plan, from, blocks, coefficients);
      }};
  return kKernels;
}

}  // namespace kiln::prores::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::prores {

HWY_EXPORT(DctKernels);

const Dct& Dct::For(const Simd& simd) { return KILN_DISPATCH(simd, DctKernels)(); }

}  // namespace kiln::prores
#endif
