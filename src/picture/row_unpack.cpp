#include <cstring>

#include "picture/row_packing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "picture/row_unpack.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// One component's row, filled from codes.
class Values {
 public:
  HWY_INLINE Values(const PlaneCoding& coding, const RowSet& rows, int component)
      : row_(rows[component]), levels_(coding.levels[component]) {}

  HWY_INLINE void Put(int x, I32 codes) const { Store(Of(codes), kF32, row_ + x); }
  // From 0 to 1. The comparison is false for NaN.
  HWY_INLINE void PutLevels(int x, F32 levels) const {
    const F32 clamped = Min(IfThenElseZero(Gt(levels, Zero(kF32)), levels), Set(kF32, 1));
    Store(Map(clamped, levels_.scale * MaxCode(16), levels_.offset), kF32, row_ + x);
  }
  HWY_INLINE void PutPairs(int x, I32 even, I32 odd) const {
    StoreZipped(Of(even), Of(odd), row_ + 2 * x);
  }

 private:
  [[nodiscard]] HWY_INLINE F32 Of(I32 codes) const {
    return Map(ConvertTo(kF32, codes), levels_.scale, levels_.offset);
  }

  float* row_;
  Affine levels_;
};

// Calls load(x, from) for every kStep columns, which take kBytes. The last step of a row may be
// partial, so it goes through a buffer.
template <int kStep, size_t kBytes, class LoadStep>
HWY_INLINE void LoadRow(const uint8_t* from, size_t row_bytes, LoadStep load) {
  HWY_ALIGN uint8_t tail[kBytes] = {};
  for (int x = 0; row_bytes > 0; x += kStep, from += kBytes, row_bytes -= kBytes) {
    if (row_bytes < kBytes) {
      from = static_cast<const uint8_t*>(std::memcpy(tail, from, row_bytes));
      row_bytes = kBytes;
    }
    Prefetch(from + kPrefetchBytes);
    load(x, from);
  }
}

// For halves from 0 to 1. Others stay outside that range, and NaN becomes 0. A half's bits, moved
// to a float's places, lack 112 in their exponent.
HWY_INLINE F32 FromHalves(I32 halves) {
  constexpr int kInfinity = 0x7C00;
  constexpr int kLeastNormal = 0x400;
  const F32 normal = BitCast(kF32, Add(ShiftLeft<13>(halves), Set(kI32, 112 << 23)));
  const F32 small = Mul(ConvertTo(kF32, halves), Set(kF32, 0x1p-24F));
  return IfThenZeroElse(
      RebindMask(kF32, Gt(halves, Set(kI32, kInfinity))),
      IfThenElse(RebindMask(kF32, Lt(halves, Set(kI32, kLeastNormal))), small, normal));
}

// Planar, semi-planar and RGB rows: kCount components take turns, in words of type T.
template <class T, int kCount, bool kIsFloat = false>
void UnpackInterleaved(const PlaneCoding& coding, const uint8_t* from, size_t row_bytes,
                       const RowSet& rows) {
  constexpr Rebind<T, decltype(kI32)> kSamples;
  constexpr Repartition<uint8_t, decltype(kSamples)> kBytes;
  const auto component = [&](int slot) {
    const bool swapped = coding.format.blue_first() && slot % 2 == 0;
    return Values(coding, rows, coding.plane + std::min(swapped ? 2 - slot : slot, kCount - 1));
  };
  const Values values[] = {component(0), component(1), component(2), component(3)};
  const int shift = coding.format.sample_shift();
  const int max_code = MaxCode(coding.format.depth());

  constexpr size_t kStepBytes = sizeof(T) * kCount * kLanes32;
  LoadRow<kLanes32, kStepBytes>(from, row_bytes, [&](int x, const uint8_t* in) HWY_ATTR {
    Vec<decltype(kSamples)> s[4];
    if constexpr (kCount == 1) {
      s[0] = BitCast(kSamples, LoadU(kBytes, in));
    } else {
      // The picture need not be aligned for T.
      HWY_ALIGN T woven[kCount * kLanes32];
      for (int i = 0; i < kCount; ++i) {
        Store(BitCast(kSamples, LoadU(kBytes, in + i * MaxLanes(kBytes))), kSamples,
              woven + i * kLanes32);
      }
      if constexpr (kCount == 2) LoadInterleaved2(kSamples, woven, s[0], s[1]);
      if constexpr (kCount == 3) LoadInterleaved3(kSamples, woven, s[0], s[1], s[2]);
      if constexpr (kCount == 4) LoadInterleaved4(kSamples, woven, s[0], s[1], s[2], s[3]);
    }
    HWY_UNROLL(4)
    for (int slot = 0; slot < kCount; ++slot) {
      if constexpr (sizeof(T) == 4) {
        values[slot].PutLevels(x, BitCast(kF32, s[slot]));
      } else if constexpr (kIsFloat) {
        values[slot].PutLevels(x, FromHalves(PromoteTo(kI32, s[slot])));
      } else {
        I32 codes = PromoteTo(kI32, s[slot]);
        if constexpr (sizeof(T) == 2)
          codes = Min(ShiftRightSame(codes, shift), Set(kI32, max_code));
        values[slot].Put(x, codes);
      }
    }
  });
}

template <class T>
void UnpackSamples(const PlaneCoding& coding, const uint8_t* from, size_t row_bytes,
                   const RowSet& rows) {
  constexpr std::array kByCount{UnpackInterleaved<T, 1>, UnpackInterleaved<T, 2>,
                                UnpackInterleaved<T, 3>, UnpackInterleaved<T, 4>};
  kByCount[coding.format.ComponentsIn(coding.plane).size() - 1](coding, from, row_bytes, rows);
}

template <class T>
void UnpackFloats(const PlaneCoding& coding, const uint8_t* from, size_t row_bytes,
                  const RowSet& rows) {
  (coding.format.has_alpha() ? UnpackInterleaved<T, 4, true>
                             : UnpackInterleaved<T, 3, true>)(coding, from, row_bytes, rows);
}

// Each component gets the same samples, mapped by its own levels.
template <class T>
void UnpackGrey(const PlaneCoding& coding, const uint8_t* from, size_t row_bytes,
                const RowSet& rows) {
  for (PlaneCoding each = coding; each.plane < kColorComponents; ++each.plane)
    UnpackInterleaved<T, 1>(each, from, row_bytes, rows);
}

template <int kBits>
HWY_INLINE std::array<I32, 4> FieldsOf(const uint8_t* from) {
  const U32 words = BitCast(kU32, LoadU(kU8, from));
  const U32 mask = Set(kU32, MaxCode(kBits));
  return {BitCast(kI32, And(words, mask)), BitCast(kI32, And(ShiftRight<kBits>(words), mask)),
          BitCast(kI32, And(ShiftRight<2 * kBits>(words), mask)),
          BitCast(kI32, ShiftRight<3 * kBits>(words))};
}

// Four components in a 32-bit word: RGBA, BGRA and RGB10A2.
template <int kBits>
void UnpackWords(const PlaneCoding& coding, const uint8_t* from, size_t row_bytes,
                 const RowSet& rows) {
  const int first = coding.format.blue_first() ? 2 : 0;
  const Values values[] = {
      {coding, rows, first}, {coding, rows, 1}, {coding, rows, 2 - first}, {coding, rows, kAlpha}};
  LoadRow<kLanes32, kVectorBytes>(from, row_bytes, [&](int x, const uint8_t* in) HWY_ATTR {
    const std::array<I32, 4> fields = FieldsOf<kBits>(in);
    HWY_UNROLL(4)
    for (int slot = 0; slot < 4; ++slot) values[slot].Put(x, fields[slot]);
  });
}

// The samples Cb Y' Cr Y' of pairs of pixels, as both UYVY and v210 order them.
class PixelPairs {
 public:
  HWY_INLINE PixelPairs(const PlaneCoding& coding, const RowSet& rows)
      : luma_(coding, rows, 0), cb_(coding, rows, 1), cr_(coding, rows, 2) {}

  HWY_INLINE void Put(int pair, const std::array<I32, 4>& samples) const {
    cb_.Put(pair, samples[0]);
    cr_.Put(pair, samples[2]);
    luma_.PutPairs(pair, samples[1], samples[3]);
  }

 private:
  Values luma_;
  Values cb_;
  Values cr_;
};

void UnpackUyvy(const PlaneCoding& coding, const uint8_t* from, size_t row_bytes,
                const RowSet& rows) {
  const PixelPairs pairs(coding, rows);
  LoadRow<kLanes32, kVectorBytes>(from, row_bytes, [&](int pair, const uint8_t* in) HWY_ATTR {
    pairs.Put(pair, FieldsOf<8>(in));
  });
}

// Three samples to a word, so four vectors of words hold three of pairs.
void UnpackV210(const PlaneCoding& coding, const uint8_t* from, size_t row_bytes,
                const RowSet& rows) {
  const PixelPairs pairs(coding, rows);
  const int pair_count = Subsampled(coding.width, 1);
  LoadRow<3 * kLanes32, 4 * kVectorBytes>(
      from, row_bytes, [&](int first, const uint8_t* in) HWY_ATTR {
        HWY_ALIGN int32_t samples[12 * kLanes32];
        for (int i = 0; i < 4; ++i) {
          const std::array<I32, 4> s = FieldsOf<10>(in + i * kVectorBytes);
          StoreInterleaved3(s[0], s[1], s[2], kI32, samples + 3 * i * kLanes32);
        }
        for (int i = 0; i < 3 * kLanes32 && first + i < pair_count; i += kLanes32) {
          std::array<I32, 4> s{};
          LoadInterleaved4(kI32, samples + 4 * i, s[0], s[1], s[2], s[3]);
          pairs.Put(first + i, s);
        }
      });
}

}  // namespace

void Unpack(const PlaneCoding& coding, const uint8_t* from, const RowSet& to) {
  const PixelFormat& format = coding.format;
  auto* unpack = format.sample_bytes() == 1 ? UnpackSamples<uint8_t> : UnpackSamples<uint16_t>;
  if (format.packing() == Packing::kUyvy) unpack = UnpackUyvy;
  if (format.packing() == Packing::kV210) unpack = UnpackV210;
  if (format.packing() == Packing::kRgb10a2) unpack = UnpackWords<10>;
  if (format.is_rgb() && format.has_alpha() && format.depth() == 8) unpack = UnpackWords<8>;
  if (format.is_grey()) unpack = format.bits() == 8 ? UnpackGrey<uint8_t> : UnpackGrey<uint16_t>;
  if (format.is_float())
    unpack = format.bits() == 16 ? UnpackFloats<uint16_t> : UnpackFloats<uint32_t>;
  unpack(coding, from, format.RowBytes(coding.plane, coding.width), to);
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(Unpack);

UnpackRow RowUnpacker(const Simd& simd) { return KILN_DISPATCH(simd, Unpack); }

}  // namespace kiln
#endif
