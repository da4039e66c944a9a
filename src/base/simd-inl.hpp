// Operations that Highway 1.0.3 lacks or does slowly, with intrinsics for the targets that have
// them. Like every -inl header it is compiled once for each target, hence the toggling guard.
#if defined(KILN_BASE_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BASE_SIMD_INL
#undef KILN_BASE_SIMD_INL
#else
#define KILN_BASE_SIMD_INL
#endif

#include <array>
#include <bit>
#include <cstdint>

#include <hwy/highway.h>

#include "base/bytes.hpp"

#undef KILN_AVX2
#undef KILN_AVX512
#undef KILN_VBMI2
#define KILN_AVX2 (HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2)
#define KILN_AVX512 (HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3)
#define KILN_VBMI2 (HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3_DL)

HWY_BEFORE_NAMESPACE();
namespace kiln::simd::HWY_NAMESPACE {

using namespace hwy::HWY_NAMESPACE;  // NOLINT(google-build-using-namespace)

// Full vectors. Targets whose vectors have no fixed size are disabled in the build.
inline constexpr ScalableTag<uint8_t> kU8;
inline constexpr ScalableTag<int8_t> kI8;
inline constexpr ScalableTag<uint16_t> kU16;
inline constexpr ScalableTag<int16_t> kI16;
inline constexpr ScalableTag<uint32_t> kU32;
inline constexpr ScalableTag<int32_t> kI32;
inline constexpr ScalableTag<uint64_t> kU64;
inline constexpr ScalableTag<float> kF32;
using U8 = Vec<decltype(kU8)>;
using U16 = Vec<decltype(kU16)>;
using I16 = Vec<decltype(kI16)>;
using U32 = Vec<decltype(kU32)>;
using I32 = Vec<decltype(kI32)>;
using U64 = Vec<decltype(kU64)>;
using F32 = Vec<decltype(kF32)>;
using ByteMask = Mask<ScalableTag<uint8_t>>;
inline constexpr int kVectorBytes = MaxLanes(kU8);
inline constexpr int kLanes16 = kVectorBytes / 2;
inline constexpr int kLanes32 = kVectorBytes / 4;

// Unlike MulAdd, this rounds twice on every target.
HWY_INLINE F32 Map(F32 value, float scale, float offset) {
  return Add(Mul(value, Set(kF32, scale)), Set(kF32, offset));
}

// std::exchange is not compiled for the target, so unless it is inlined it returns vectors wrongly.
template <class V>
HWY_INLINE V Exchange(V& held, V next) {
  const V old = held;
  held = next;
  return old;
}

// ---- Bits ----

// For lanes that are at least 2^8.
HWY_INLINE U32 LeadingZeros(U32 bits) {
#if KILN_AVX512
  // Every CPU with AVX-512 has this instruction, but Highway 1.0.3 does not enable the intrinsic.
  U32 result;
  asm("vplzcntd %1, %0" : "=v"(result.raw) : "v"(bits.raw));
  return result;
#else
  // 24 bits convert exactly.
  const F32 converted = ConvertTo(kF32, BitCast(kI32, ShiftRight<8>(bits)));
  return Sub(Set(kU32, 127 + 23), ShiftRight<23>(BitCast(kU32, converted)));
#endif
}

// Shifts `high` left by 0 to 31 bits, and fills it from the top of `low`.
HWY_INLINE U32 ShiftLeftInto(U32 high, U32 low, U32 count) {
#if KILN_VBMI2
  return U32{_mm512_shldv_epi32(high.raw, low.raw, count.raw)};
#elif KILN_AVX2
  // Here a shift by 32 gives zero.
  return Or(Shl(high, count), Shr(low, Sub(Set(kU32, 32), count)));
#else
  return Or(Shl(high, count), Shr(ShiftRight<1>(low), Sub(Set(kU32, 31), count)));
#endif
}

HWY_INLINE U32 ReverseBytesOf32(U32 words) {
  HWY_ALIGN static constexpr uint8_t kOrder[16] = {3,  2,  1, 0, 7,  6,  5,  4,
                                                   11, 10, 9, 8, 15, 14, 13, 12};
  return BitCast(kU32, TableLookupBytes(BitCast(kU8, words), LoadDup128(kU8, kOrder)));
}

// Gathers the bits under `mask` into the low bits.
HWY_INLINE uint64_t ExtractBits(uint64_t bits, uint64_t mask) {
#if KILN_AVX2
  return _pext_u64(bits, mask);
#else
  uint64_t result = 0;
  for (int next = 0; mask != 0; mask &= mask - 1, ++next) {
    result |= (bits >> std::countr_zero(mask) & 1) << next;
  }
  return result;
#endif
}

template <class D>
HWY_INLINE uint64_t BitsOf(D lanes, Mask<D> mask) {
#if HWY_ARCH_WASM
  if constexpr (sizeof(TFromD<D>) == 1) return wasm_i8x16_bitmask(mask.raw);
#endif
  uint8_t bytes[8] = {};
  StoreMaskBits(lanes, mask, bytes);
  return LoadLittle<uint64_t>(bytes);
}

HWY_INLINE ByteMask MaskOf(uint64_t bits) {
  uint8_t bytes[8];
  StoreLittle(bytes, bits);
  return LoadMaskBits(kU8, bytes);
}

// Deals the low bits of `bits` to the chosen lanes.
HWY_INLINE ByteMask DealBits(uint64_t bits, ByteMask chosen) {
#if KILN_AVX2
  return MaskOf(_pdep_u64(bits, BitsOf(kU8, chosen)));
#else
  // All ones is minus one, so these sums count down.
  U8 before = ShiftLeftBytes<1>(VecFromMask(kU8, chosen));
  before = Add(before, ShiftLeftBytes<1>(before));
  before = Add(before, ShiftLeftBytes<2>(before));
  before = Add(before, ShiftLeftBytes<4>(before));
  before = Add(before, ShiftLeftBytes<8>(before));
  const U8 dealt = TableLookupBytes(VecFromMask(kU8, MaskOf(bits)), Sub(Zero(kU8), before));
  return And(MaskFromVec(dealt), chosen);
#endif
}

// Shl, which WebAssembly does a lane at a time.
template <class V>
HWY_INLINE V ShiftEachLeft(V bits, V count) {
#if HWY_ARCH_WASM
  // Each byte of the power of two looks up the count less the bits below it.
  constexpr int kSize = sizeof(TFromV<V>);
  const U8 byte = Iota(kU8, 0);
  const U8 within_lane = And(byte, Set(kU8, kSize - 1));
  const U8 counts = TableLookupBytes(BitCast(kU8, count), Sub(byte, within_lane));
  const U8 powers = BitCast(kU8, U64{wasm_u64x2_const(0x8040201008040201, 0)});
  return Mul(bits, V{wasm_i8x16_swizzle(powers.raw, Sub(counts, ShiftLeft<3>(within_lane)).raw)});
#else
  return Shl(bits, count);
#endif
}

// The same for Shr, by at most kMost, of lanes that start with that many zeros.
template <int kMost>
HWY_INLINE U32 ShiftEachRight(U32 bits, U32 count) {
  if constexpr (HWY_ARCH_WASM)
    return ShiftRight<kMost>(ShiftEachLeft(bits, Sub(Set(kU32, kMost), count)));
  return Shr(bits, count);
}

// TableLookupBytesOr0, which is what WebAssembly's own lookup does.
template <class V>
HWY_INLINE V LookUpBytesOr0(V table, V indices) {
  return HWY_ARCH_WASM ? TableLookupBytes(table, indices) : TableLookupBytesOr0(table, indices);
}

template <int kDistance>
HWY_INLINE U64 SwapBits(U64 bits, uint64_t mask) {
  const U64 differing = And(Xor(bits, ShiftRight<kDistance>(bits)), Set(kU64, mask));
  return Xor3(bits, differing, ShiftLeft<kDistance>(differing));
}

HWY_INLINE U8 ReverseBytesOf64(U8 bytes) {
  HWY_ALIGN static constexpr uint8_t kOrder[16] = {7,  6,  5,  4,  3,  2,  1, 0,
                                                   15, 14, 13, 12, 11, 10, 9, 8};
  return TableLookupBytes(bytes, LoadDup128(kU8, kOrder));
}

// Rotates the 8x8 bit matrix in each 64-bit lane: bit b of byte i comes from bit i of byte 7 - b.
// That turns bit planes, most significant first, into values.
HWY_INLINE U8 RotateBitMatrices(U8 bytes) {
#if KILN_VBMI2
  // Every CPU with VBMI2 has GFNI, but Highway 1.0.3 does not enable the intrinsic.
  U8 result;
  asm("vgf2p8affineqb $0, %2, %1, %0"
      : "=v"(result.raw)
      : "v"(Set(kU64, 0x8040201008040201).raw), "v"(bytes.raw));
  return result;
#else
  U64 bits = BitCast(kU64, ReverseBytesOf64(bytes));
  bits = SwapBits<7>(bits, 0x00AA00AA00AA00AA);
  bits = SwapBits<14>(bits, 0x0000CCCC0000CCCC);
  return BitCast(kU8, SwapBits<28>(bits, 0x00000000F0F0F0F0));
#endif
}

// ---- Runs of bytes ----

// The 64-bit lanes that end at base + e, for each byte e of `ends` from the lowest.
template <class D>
HWY_INLINE Vec<D> LoadLanesEndingAt(D d, const uint8_t* base, uint64_t ends) {
  if constexpr (MaxLanes(D()) == 8) {
    return LoadU(d, base + (ends & 0xFF) - 8);
  } else {
    const Half<D> half;
    return Combine(d, LoadLanesEndingAt(half, base, ends >> MaxLanes(half)),
                   LoadLanesEndingAt(half, base, ends));
  }
}

// Selects the last n bytes of each 64-bit lane, for each signed byte n of `lengths`.
HWY_INLINE ByteMask LaneTails(uint64_t lengths) {
  const U8 lane = ShiftRight<3>(Iota(kU8, 0));
  const U8 length = TableLookupBytes(BitCast(kU8, Set(kU64, lengths)), lane);
  const U8 from_end = BitCast(kU8, Set(kU64, 0x0001020304050607));
  return RebindMask(kU8, Gt(BitCast(kI8, length), BitCast(kI8, from_end)));
}

// Loads runs of at most 8 bytes, which lie back to back from `from`, each into the end of a 64-bit
// lane. May read 8 bytes before them and a vector after.
HWY_INLINE U8 LoadRuns(const uint8_t* from, uint64_t lengths) {
#if KILN_VBMI2
  return U8{_mm512_maskz_expand_epi8(LaneTails(lengths).raw, LoadU(kU8, from).raw)};
#else
  const uint64_t ends = lengths * 0x0101010101010101;
  return IfThenElseZero(LaneTails(lengths), LoadLanesEndingAt(kU8, from, ends));
#endif
}

// The opposite of LoadRuns. May write a vector past the runs.
HWY_INLINE void StoreRuns(U8 lanes, uint64_t lengths, uint8_t* to) {
#if KILN_VBMI2
  StoreU(U8{_mm512_maskz_compress_epi8(LaneTails(lengths).raw, lanes.raw)}, kU8, to);
#else
  HWY_ALIGN uint64_t runs[kVectorBytes / 8];
  Store(BitCast(kU64, lanes), kU64, runs);
  for (const uint64_t run : runs) {
    const uint64_t length = lengths & 0xFF;
    StoreLittle(to, run >> ((64 - 8 * length) & 63));
    to += length;
    lengths >>= 8;
  }
#endif
}

// ---- Moving lanes ----

// Moves the lanes of `current` up by one, and fills the first with the last of `previous`.
template <class V>
HWY_INLINE V ShiftInLane(V current, V previous) {
  const DFromV<V> d;
  static_assert(sizeof(TFromV<V>) == 4);
#if KILN_AVX512
  return BitCast(
      d, I32{_mm512_alignr_epi32(BitCast(kI32, current).raw, BitCast(kI32, previous).raw, 15)});
#elif KILN_AVX2
  return CombineShiftRightBytes<12>(d, current, ConcatLowerUpper(d, current, previous));
#else
  return CombineShiftRightBytes<12>(d, current, previous);
#endif
}

// StoreInterleaved2, in two shuffles instead of six on AVX-512.
HWY_INLINE void StoreZipped(F32 even, F32 odd, float* to) {
#if KILN_AVX512
  const I32 lane = Iota(kI32, 0);
  const I32 lower = Or(ShiftRight<1>(lane), ShiftLeft<4>(And(lane, Set(kI32, 1))));
  const I32 upper = Add(lower, Set(kI32, 8));
  StoreU(F32{_mm512_permutex2var_ps(even.raw, lower.raw, odd.raw)}, kF32, to);
  StoreU(F32{_mm512_permutex2var_ps(even.raw, upper.raw, odd.raw)}, kF32, to + kLanes32);
#else
  StoreInterleaved2(even, odd, kF32, to);
#endif
}

// Rounds to nearest, ties to even, values of at most 22 bits.
HWY_INLINE I32 RoundInRange(F32 value) {
#if KILN_AVX512
  return I32{_mm512_cvtps_epi32(value.raw)};
#elif KILN_AVX2
  return I32{_mm256_cvtps_epi32(value.raw)};
#elif HWY_ARCH_WASM
  // Its conversions check the range. Adding this leaves the result in a float's low bits instead.
  const F32 rounder = Set(kF32, 3 << 22);
  return Sub(BitCast(kI32, Add(value, rounder)), BitCast(kI32, rounder));
#else
  return NearestInt(value);
#endif
}

// The low halves of the lanes of `first`, then of `second`.
HWY_INLINE U16 NarrowTo16(I32 first, I32 second) {
  return ConcatEven(kU16, BitCast(kU16, second), BitCast(kU16, first));
}

// The low half of each lane of `low`, below that of the same lane of `high`.
HWY_INLINE U32 JoinLowHalves(U32 low, U32 high) {
  return BitCast(kU32, OddEven(BitCast(kU16, ShiftLeft<16>(high)), BitCast(kU16, low)));
}

// NarrowTo16 for four vectors whose lanes lie between 0 and 255.
HWY_INLINE U8 NarrowTo8(I32 a, I32 b, I32 c, I32 d) {
#if KILN_AVX512
  const U32 mixed{
      _mm512_packus_epi16(_mm512_packs_epi32(a.raw, b.raw), _mm512_packs_epi32(c.raw, d.raw))};
  HWY_ALIGN static constexpr int32_t kOrder[16] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                   2, 6, 10, 14, 3, 7, 11, 15};
  return BitCast(kU8, TableLookupLanes(mixed, SetTableIndices(kU32, kOrder)));
#elif KILN_AVX2
  const U32 mixed{
      _mm256_packus_epi16(_mm256_packs_epi32(a.raw, b.raw), _mm256_packs_epi32(c.raw, d.raw))};
  HWY_ALIGN static constexpr int32_t kOrder[8] = {0, 4, 1, 5, 2, 6, 3, 7};
  return BitCast(kU8, TableLookupLanes(mixed, SetTableIndices(kU32, kOrder)));
#elif HWY_ARCH_WASM
  return U8{wasm_u8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(a.raw, b.raw),
                                    wasm_i16x8_narrow_i32x4(c.raw, d.raw))};
#else
  return ConcatEven(kU8, BitCast(kU8, NarrowTo16(c, d)), BitCast(kU8, NarrowTo16(a, b)));
#endif
}

// Interleaves units of type T from the lower and the upper halves of each 128-bit block.
template <class T, class V>
HWY_INLINE void ZipBlocks(V a, V b, V& lower, V& upper) {
  const DFromV<V> d;
  const Repartition<T, DFromV<V>> units;
  lower = BitCast(d, InterleaveLower(units, BitCast(units, a), BitCast(units, b)));
  upper = BitCast(d, InterleaveUpper(units, BitCast(units, a), BitCast(units, b)));
}

// Stores each 128-bit block `stride` elements after the one before.
template <class V, class T>
HWY_INLINE void ScatterBlocks(V vector, T* to, int stride) {
  using D = DFromV<V>;
  constexpr int kBlocks = MaxLanes(D()) * sizeof(T) / 16;
  if constexpr (kBlocks == 1) {
    StoreU(vector, D(), to);
  } else {
    ScatterBlocks(LowerHalf(Half<D>(), vector), to, stride);
    ScatterBlocks(UpperHalf(Half<D>(), vector), to + kBlocks / 2 * stride, stride);
  }
}

// Transposes the 4x4 matrices that the same 128-bit block of four vectors make.
HWY_INLINE std::array<U32, 4> TransposeBlocks(const std::array<U32, 4>& rows) {
  U32 upper[2];
  U32 lower[2];
  ZipBlocks<uint32_t>(rows[0], rows[1], upper[0], upper[1]);
  ZipBlocks<uint32_t>(rows[2], rows[3], lower[0], lower[1]);
  std::array<U32, 4> columns{};  // On Arm, GCC cannot compile the array's own constructor.
  ZipBlocks<uint64_t>(upper[0], lower[0], columns[0], columns[1]);
  ZipBlocks<uint64_t>(upper[1], lower[1], columns[2], columns[3]);
  return columns;
}

// Lane i of each 128-bit block is the sum of that block of the i-th vector: (0 + 2) + (1 + 3).
HWY_INLINE F32 SumsOfBlocks(F32 first, F32 second, F32 third, F32 fourth) {
  F32 lower;
  F32 upper;
  ZipBlocks<uint32_t>(first, second, lower, upper);
  const F32 first_two = Add(lower, upper);
  ZipBlocks<uint32_t>(third, fourth, lower, upper);
  ZipBlocks<uint64_t>(first_two, Add(lower, upper), lower, upper);
  return Add(lower, upper);
}

// 16 bytes from the address of every fourth lane.
template <class D, class AddressOf>
HWY_INLINE Vec<D> LoadEveryFourth(D d, int lane, AddressOf address_of) {
  if constexpr (MaxLanes(D()) == 16) {
    return LoadU(d, address_of(lane));
  } else {
    const Half<D> half;
    return Combine(d, LoadEveryFourth(half, lane + MaxLanes(half) / 4, address_of),
                   LoadEveryFourth(half, lane, address_of));
  }
}

// Loads four words from each lane's own address: lane l of vector i is word i at address_of(l).
template <class AddressOf>
HWY_INLINE std::array<U32, 4> LoadLaneQuads(AddressOf address_of) {
  const auto row = [&](int lane)
                       HWY_ATTR { return BitCast(kU32, LoadEveryFourth(kU8, lane, address_of)); };
  return TransposeBlocks({row(0), row(1), row(2), row(3)});
}

template <class V, class AddressOf>
HWY_INLINE void StoreEveryFourth(V vector, int lane, AddressOf address_of) {
  using D = DFromV<V>;
  if constexpr (MaxLanes(D()) == 16) {
    StoreU(vector, D(), address_of(lane));
  } else {
    StoreEveryFourth(UpperHalf(Half<D>(), vector), lane + MaxLanes(D()) / 8, address_of);
    StoreEveryFourth(LowerHalf(Half<D>(), vector), lane, address_of);
  }
}

// The opposite of LoadLaneQuads.
template <class AddressOf>
HWY_INLINE void StoreLaneQuads(const std::array<U32, 4>& words, AddressOf address_of) {
  const std::array<U32, 4> rows = TransposeBlocks(words);
  HWY_UNROLL(4)
  for (int lane = 0; lane < 4; ++lane) StoreEveryFourth(BitCast(kU8, rows[lane]), lane, address_of);
}

// For each choice of eight 16-bit lanes, the bytes that bring the chosen ones to the front.
alignas(16) inline constexpr auto kCompressOrders = [] {
  std::array<std::array<uint8_t, 16>, 256> orders{};
  for (size_t chosen = 0; chosen < orders.size(); ++chosen) {
    for (size_t from = 0, to = 0; from < 16; ++from) {
      if ((chosen >> from / 2 & 1) != 0) orders[chosen][to++] = static_cast<uint8_t>(from);
    }
  }
  return orders;
}();

template <class V>
HWY_INLINE int CompressBlocks(uint64_t chosen, V first, V second, int16_t* firsts,
                              int16_t* seconds) {
  using D = DFromV<V>;
  if constexpr (MaxLanes(D()) == 8) {
    const auto order =
        BitCast(D(), Load(Full128<uint8_t>(), kCompressOrders[chosen & 0xFF].data()));
    StoreU(TableLookupBytes(first, order), D(), firsts);
    StoreU(TableLookupBytes(second, order), D(), seconds);
    return static_cast<int>(hwy::PopCount(chosen & 0xFF));
  } else {
    const Half<D> half;
    const int count =
        CompressBlocks(chosen, LowerHalf(half, first), LowerHalf(half, second), firsts, seconds);
    return count + CompressBlocks(chosen >> MaxLanes(half), UpperHalf(half, first),
                                  UpperHalf(half, second), firsts + count, seconds + count);
  }
}

// CompressStore for two vectors by one mask. Returns the count, and may write a vector past it.
HWY_INLINE int CompressPairs(Mask<ScalableTag<int16_t>> chosen, I16 first, I16 second,
                             int16_t* firsts, int16_t* seconds) {
#if KILN_VBMI2
  StoreU(I16{_mm512_mask_compress_epi16(first.raw, chosen.raw, first.raw)}, kI16, firsts);
  StoreU(I16{_mm512_mask_compress_epi16(second.raw, chosen.raw, second.raw)}, kI16, seconds);
  return static_cast<int>(CountTrue(kI16, chosen));
#else
  uint8_t bits[8] = {};
  StoreMaskBits(kI16, chosen, bits);
  return CompressBlocks(LoadLittle<uint64_t>(bits), first, second, firsts, seconds);
#endif
}

// Combines the eight lanes of each 128-bit block, and leaves the result in all of them.
template <class Combiner>
HWY_INLINE I16 ReduceBlocks(I16 lanes, Combiner combine) {
  lanes = combine(lanes, CombineShiftRightBytes<8>(kI16, lanes, lanes));
  lanes = combine(lanes, CombineShiftRightBytes<4>(kI16, lanes, lanes));
  return combine(lanes, CombineShiftRightBytes<2>(kI16, lanes, lanes));
}

}  // namespace kiln::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
