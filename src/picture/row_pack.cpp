#include <cstring>

#include "picture/row_packing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "picture/row_pack.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// For values from 0 to 1, rounded to nearest with ties to even. Adding a power of two 13 bits above
// a value's own leaves its rounded mantissa in the sum's low bits. Halves below 2^-14 are all as
// finely spaced as that one.
HWY_INLINE I32 ToHalves(F32 value) {
  const I32 exponent = Max(And(BitCast(kI32, value), Set(kI32, 0xFF << 23)), Set(kI32, 113 << 23));
  const I32 rounder = Add(exponent, Set(kI32, 13 << 23));
  const I32 mantissa = Sub(BitCast(kI32, Add(value, BitCast(kF32, rounder))), rounder);
  return Add(mantissa, ShiftRight<13>(Sub(exponent, Set(kI32, 113 << 23))));
}

// One component's row, read as codes.
class Codes {
 public:
  HWY_INLINE Codes(const PlaneCoding& coding, const RowSet& rows, int component)
      : row_(rows[component]), levels_(coding.levels[component]) {
    const bool is_alpha = component == kAlpha;
    const int reserved = is_alpha ? 0 : coding.reserved_codes;
    const int depth = is_alpha ? coding.format.alpha_depth() : coding.format.depth();
    lowest_ = static_cast<float>(reserved);
    highest_ = static_cast<float>(MaxCode(depth) - reserved);
  }

  [[nodiscard]] HWY_INLINE I32 At(int x) const { return Quantise(Load(kF32, row_ + x)); }

  // A whole vector of samples of type T.
  template <class T, bool kIsFloat>
  [[nodiscard]] HWY_INLINE Vec<ScalableTag<T>> Samples(int x, int shift) const {
    if constexpr (sizeof(T) == 4) {
      return BitCast(kU32, LevelsAt(x));
    } else if constexpr (kIsFloat) {
      return NarrowTo16(ToHalves(LevelsAt(x)), ToHalves(LevelsAt(x + kLanes32)));
    } else if constexpr (sizeof(T) == 1) {
      return NarrowTo8(At(x), At(x + kLanes32), At(x + 2 * kLanes32), At(x + 3 * kLanes32));
    } else {
      return ShiftLeftSame(NarrowTo16(At(x), At(x + kLanes32)), shift);
    }
  }

  // The samples at 2 x, 2 x + 2 and so on, and those between them.
  HWY_INLINE void Pairs(int x, I32& even, I32& odd) const {
    F32 even_values;
    F32 odd_values;
    LoadInterleaved2(kF32, row_ + 2 * x, even_values, odd_values);
    even = Quantise(even_values);
    odd = Quantise(odd_values);
  }

 private:
  [[nodiscard]] HWY_INLINE F32 Clamped(F32 value) const {
    const F32 code = Map(value, levels_.scale, levels_.offset);
    return Min(Max(code, Set(kF32, lowest_)), Set(kF32, highest_));
  }
  [[nodiscard]] HWY_INLINE I32 Quantise(F32 value) const { return RoundInRange(Clamped(value)); }
  // From 0 to 1. Targets differ in the sign of zero that Max gives.
  [[nodiscard]] HWY_INLINE F32 LevelsAt(int x) const {
    return Abs(Mul(Clamped(Load(kF32, row_ + x)), Set(kF32, 1.0F / MaxCode(16))));
  }

  const float* row_;
  Affine levels_;
  float lowest_;
  float highest_;
};

// Calls store(x, to) for every kStep columns, which fill kBytes. The last step of a row may be
// partial, so it goes through a buffer.
template <int kStep, size_t kBytes, class StoreStep>
HWY_INLINE void StoreRow(uint8_t* to, size_t row_bytes, StoreStep store) {
  HWY_ALIGN uint8_t tail[kBytes];
  for (int x = 0; row_bytes > 0; x += kStep, to += kBytes, row_bytes -= kBytes) {
    Prefetch(to + kPrefetchBytes);
    store(x, row_bytes < kBytes ? tail : to);
    if (row_bytes < kBytes) {
      std::memcpy(to, tail, row_bytes);
      break;
    }
  }
}

// Planar, semi-planar and RGB rows: kCount components take turns, in words of type T.
template <class T, int kCount, bool kIsFloat = false>
void PackInterleaved(const PlaneCoding& coding, const RowSet& rows, size_t row_bytes, uint8_t* to) {
  const ScalableTag<T> d;
  const auto component = [&](int slot) {
    const bool swapped = coding.format.blue_first() && slot % 2 == 0;
    return Codes(coding, rows, coding.plane + std::min(swapped ? 2 - slot : slot, kCount - 1));
  };
  const Codes codes[] = {component(0), component(1), component(2), component(3)};
  const int shift = coding.format.sample_shift();

  StoreRow<MaxLanes(d), kCount * kVectorBytes>(to, row_bytes, [&](int x, uint8_t* out) HWY_ATTR {
    const auto samples = [&](int slot) HWY_ATTR {
      return codes[slot].template Samples<T, kIsFloat>(x, shift);
    };
    if constexpr (kCount == 1) {
      StoreU(BitCast(kU8, samples(0)), kU8, out);
    } else {
      // The picture need not be aligned for T.
      HWY_ALIGN T woven[kCount * MaxLanes(d)];
      if constexpr (kCount == 2) StoreInterleaved2(samples(0), samples(1), d, woven);
      if constexpr (kCount == 3) StoreInterleaved3(samples(0), samples(1), samples(2), d, woven);
      if constexpr (kCount == 4) {
        StoreInterleaved4(samples(0), samples(1), samples(2), samples(3), d, woven);
      }
      for (int i = 0; i < kCount; ++i) {
        StoreU(BitCast(kU8, Load(d, woven + i * MaxLanes(d))), kU8, out + i * kVectorBytes);
      }
    }
  });
}

template <class T>
void PackSamples(const PlaneCoding& coding, const RowSet& rows, size_t row_bytes, uint8_t* to) {
  constexpr std::array kByCount{PackInterleaved<T, 1>, PackInterleaved<T, 2>, PackInterleaved<T, 3>,
                                PackInterleaved<T, 4>};
  const int count = coding.format.is_grey() ? 1 : coding.format.ComponentsIn(coding.plane).size();
  kByCount[count - 1](coding, rows, row_bytes, to);
}

template <class T>
void PackFloats(const PlaneCoding& coding, const RowSet& rows, size_t row_bytes, uint8_t* to) {
  (coding.format.has_alpha() ? PackInterleaved<T, 4, true>
                             : PackInterleaved<T, 3, true>)(coding, rows, row_bytes, to);
}

template <int kBits>
HWY_INLINE U8 WordsOf(I32 lowest, I32 second, I32 third, I32 highest) {
  return BitCast(kU8, Or(Or(lowest, ShiftLeft<kBits>(second)),
                         Or(ShiftLeft<2 * kBits>(third), ShiftLeft<3 * kBits>(highest))));
}

// Four components in a 32-bit word: RGBA, BGRA and RGB10A2.
template <int kBits>
void PackWords(const PlaneCoding& coding, const RowSet& rows, size_t row_bytes, uint8_t* to) {
  const int first = coding.format.blue_first() ? 2 : 0;
  const Codes codes[] = {
      {coding, rows, first}, {coding, rows, 1}, {coding, rows, 2 - first}, {coding, rows, kAlpha}};
  StoreRow<kLanes32, kVectorBytes>(to, row_bytes, [&](int x, uint8_t* out) HWY_ATTR {
    StoreU(WordsOf<kBits>(codes[0].At(x), codes[1].At(x), codes[2].At(x), codes[3].At(x)), kU8,
           out);
  });
}

// The samples Cb Y' Cr Y' of pairs of pixels, as both UYVY and v210 order them.
class PixelPairs {
 public:
  HWY_INLINE PixelPairs(const PlaneCoding& coding, const RowSet& rows)
      : luma_(coding, rows, 0), cb_(coding, rows, 1), cr_(coding, rows, 2) {
    rows[0][coding.width] = rows[0][coding.width - 1];
  }

  [[nodiscard]] HWY_INLINE std::array<I32, 4> At(int pair) const {
    I32 left;
    I32 right;
    luma_.Pairs(pair, left, right);
    return {cb_.At(pair), left, cr_.At(pair), right};
  }

 private:
  Codes luma_;
  Codes cb_;
  Codes cr_;
};

void PackUyvy(const PlaneCoding& coding, const RowSet& rows, size_t row_bytes, uint8_t* to) {
  const PixelPairs pairs(coding, rows);
  StoreRow<kLanes32, kVectorBytes>(to, row_bytes, [&](int pair, uint8_t* out) HWY_ATTR {
    const auto [cb, left, cr, right] = pairs.At(pair);
    StoreU(WordsOf<8>(cb, left, cr, right), kU8, out);
  });
}

// Three samples to a word, so three vectors of pairs fill four of words.
void PackV210(const PlaneCoding& coding, const RowSet& rows, size_t row_bytes, uint8_t* to) {
  const PixelPairs pairs(coding, rows);
  const int pair_count = Subsampled(coding.width, 1);
  StoreRow<3 * kLanes32, 4 * kVectorBytes>(to, row_bytes, [&](int first, uint8_t* out) HWY_ATTR {
    HWY_ALIGN int32_t samples[12 * kLanes32];
    for (int i = 0; i < 3 * kLanes32; i += kLanes32) {
      std::array<I32, 4> s{Zero(kI32), Zero(kI32), Zero(kI32), Zero(kI32)};
      if (first + i < pair_count) s = pairs.At(first + i);
      const auto inside = Lt(Iota(kI32, first + i), Set(kI32, pair_count));
      for (I32& sample : s) sample = IfThenElseZero(inside, sample);
      StoreInterleaved4(s[0], s[1], s[2], s[3], kI32, samples + 4 * i);
    }
    for (int i = 0; i < 4; ++i) {
      I32 s[3];
      LoadInterleaved3(kI32, samples + 3 * i * kLanes32, s[0], s[1], s[2]);
      StoreU(WordsOf<10>(s[0], s[1], s[2], Zero(kI32)), kU8, out + i * kVectorBytes);
    }
  });
}

}  // namespace

void Pack(const PlaneCoding& coding, const RowSet& from, uint8_t* to) {
  const PixelFormat& format = coding.format;
  auto* pack = format.sample_bytes() == 1 ? PackSamples<uint8_t> : PackSamples<uint16_t>;
  if (format.packing() == Packing::kUyvy) pack = PackUyvy;
  if (format.packing() == Packing::kV210) pack = PackV210;
  if (format.packing() == Packing::kRgb10a2) pack = PackWords<10>;
  if (format.is_rgb() && format.has_alpha() && format.depth() == 8) pack = PackWords<8>;
  if (format.is_float()) pack = format.bits() == 16 ? PackFloats<uint16_t> : PackFloats<uint32_t>;
  pack(coding, from, format.RowBytes(coding.plane, coding.width), to);
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(Pack);

PackRow RowPacker(const Simd& simd) { return KILN_DISPATCH(simd, Pack); }

}  // namespace kiln
#endif
