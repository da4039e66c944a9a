// A filter is fastest when all lanes of a vector share their weights. Down the picture neighbouring
// columns do. Across it they do not, but the same column of neighbouring rows does. So as many rows
// as a vector has lanes are filtered downwards, transposed, filtered across, and transposed back.
// That goes from left to right a tile at a time, so that each step finds its data in the first
// cache.
//
// Both steps work on 32-bit words. With floats, a word is one sample and one tap. With pairs it is
// two columns, which across are two taps that one instruction multiplies and adds.

#include "picture/scale_kernels.hpp"

#include <cstring>

#include "picture/row_packing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "picture/scale_kernels.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

constexpr int kTileWords = 64;
// Enough sums at once to hide an addition's latency.
constexpr int kDownVectors = std::min(8, kTileWords / kLanes32);

struct FloatWords {
  static constexpr Words kWords = Words::kFloats;

  static HWY_INLINE F32 ProductAcross(U32 words, U32 weights) {
    return Mul(BitCast(kF32, words), BitCast(kF32, weights));
  }
  static HWY_INLINE F32 ProductDown(U32 words, U32 weights) {
    return ProductAcross(words, weights);
  }
  static HWY_INLINE F32 ToFloats(F32 sum) { return sum; }
};

struct PairWords {
  static constexpr Words kWords = Words::kPairs;

  static HWY_INLINE I32 ProductAcross(U32 words, U32 weights) {
    return SumsOfPairProducts(BitCast(kI16, words), BitCast(kI16, weights));
  }
  static HWY_INLINE I16 ProductDown(U32 words, U32 weights) {
    return MulFixedPoint15(BitCast(kI16, words), BitCast(kI16, weights));
  }
  static HWY_INLINE F32 ToFloats(I32 sum) { return ConvertTo(kF32, sum); }
};

// kDownVectors of one row, from `word` on.
template <class Arithmetic>
HWY_INLINE void FilterDown(const uint8_t* const* rows, const uint32_t* weights, int count, int word,
                           uint32_t* to) {
  const auto product = [&](int tap, int i) HWY_ATTR {
    const U8 words = Load(kU8, rows[tap] + ptrdiff_t{4} * word + ptrdiff_t{kVectorBytes} * i);
    return Arithmetic::ProductDown(BitCast(kU32, words), Set(kU32, weights[tap]));
  };
  decltype(product(0, 0)) sums[kDownVectors];
  HWY_UNROLL(8)
  for (int i = 0; i < kDownVectors; ++i) sums[i] = product(0, i);
  for (int tap = 1; tap < count; ++tap) {
    HWY_UNROLL(8)
    for (int i = 0; i < kDownVectors; ++i) sums[i] = Add(sums[i], product(tap, i));
  }
  HWY_UNROLL(8)
  for (int i = 0; i < kDownVectors; ++i) Store(BitCast(kU32, sums[i]), kU32, to + i * kLanes32);
}

// Leaves a vector in batch.columns for each of the tile's words.
template <class Arithmetic>
HWY_INLINE void FilterTileDown(const ScaleBatch& batch, int first_word) {
  HWY_ALIGN uint32_t tile[kLanes32][kTileWords];
  for (int row = 0; row < kLanes32; ++row) {
    for (int word = 0; word < kTileWords; word += kDownVectors * kLanes32)
      FilterDown<Arithmetic>(batch.windows[row], batch.weights[row], batch.window_words,
                             first_word + word, &tile[row][word]);
  }
  uint32_t* to = batch.columns + ptrdiff_t{first_word} * kLanes32;
  for (int word = 0; word < kTileWords; word += 4) {
    const std::array<U32, 4> columns = LoadLaneQuads(
        [&](int row) HWY_ATTR { return reinterpret_cast<const uint8_t*>(&tile[row][word]); });
    HWY_UNROLL(4)
    for (int i = 0; i < 4; ++i) Store(columns[i], kU32, to + (word + i) * kLanes32);
  }
}

// Makes results from `next` on, as long as their windows end by `end_word`. Returns the first that
// is left. kCount is the windows' words, or 0 for any number.
template <class Arithmetic, int kCount>
HWY_INLINE int FilterAcross(const ScaleBatch& batch, int next, int end_word) {
  constexpr int kStep = Taps::kResultsPerStep;
  constexpr int kShift = SamplesPerWord(Arithmetic::kWords) - 1;
  // Copies stay in registers across the stores.
  const int count = kCount != 0 ? kCount : batch.across.word_count();
  const int end = batch.across.axis().count;
  const int* firsts = batch.across.firsts();
  const uint32_t* weights = batch.across.WeightsOf(next);
  const uint32_t* columns = batch.columns;
  const Affine map = batch.to_results;
  float* const results = batch.results;
  const ptrdiff_t stride = batch.results_stride;
  for (; next < end && (firsts[next + kStep - 1] >> kShift) + count <= end_word;
       next += kStep, weights += kStep * count) {
    const uint32_t* windows[kStep];
    HWY_UNROLL(4)
    for (int i = 0; i < kStep; ++i)
      windows[i] = columns + ptrdiff_t{firsts[next + i] >> kShift} * kLanes32;
    const auto product = [&](int i, ptrdiff_t tap) HWY_ATTR {
      return Arithmetic::ProductAcross(Load(kU32, windows[i] + tap * kLanes32),
                                       Set(kU32, weights[i * count + tap]));
    };
    decltype(product(0, 0)) sums[] = {product(0, 0), product(1, 0), product(2, 0), product(3, 0)};
    HWY_UNROLL(8)
    for (int tap = 1; tap < count; ++tap) {
      HWY_UNROLL(4)
      for (int i = 0; i < kStep; ++i) sums[i] = Add(sums[i], product(i, tap));
    }
    const auto result = [&](int i) HWY_ATTR {
      return BitCast(kU32, Map(Arithmetic::ToFloats(sums[i]), map.scale, map.offset));
    };
    StoreLaneQuads({result(0), result(1), result(2), result(3)}, [&](int row) HWY_ATTR {
      return reinterpret_cast<uint8_t*>(results + row * stride + next);
    });
  }
  return next;
}

template <class Arithmetic, int kCount>
void FilterWithWindowsOf(const ScaleBatch& batch) {
  constexpr int kPerWord = SamplesPerWord(Arithmetic::kWords);
  const Range samples = batch.across.axis().samples;
  const int end_word = DivCeil(samples.end, kPerWord);
  int next = 0;
  for (int word = samples.begin / kPerWord / 16 * 16; word < end_word; word += kTileWords) {
    FilterTileDown<Arithmetic>(batch, word);
    // The last windows may go on past the samples, with weights of zero.
    next = FilterAcross<Arithmetic, kCount>(
        batch, next, word + kTileWords < end_word ? word + kTileWords : INT32_MAX);
  }
}

template <class Arithmetic>
void Filter(const ScaleBatch& batch) {
  // Unrolling pays for the short windows of enlarging and of halving.
  if constexpr (Arithmetic::kWords == Words::kPairs) {
    if (batch.across.word_count() == 4) return FilterWithWindowsOf<Arithmetic, 4>(batch);
    if (batch.across.word_count() == 7) return FilterWithWindowsOf<Arithmetic, 7>(batch);
  }
  FilterWithWindowsOf<Arithmetic, 0>(batch);
}

// T is a sample of a plane, or a pixel of RGBA.
template <class T>
void PairCodesOf(const PixelFormat& format, int component, const uint8_t* from, Range columns,
                 int16_t* to) {
  const int byte = format.blue_first() ? 2 - component : component;
  const int shift = sizeof(T) == 4 ? 8 * byte : format.sample_shift();
  const int depth = format.depth();
  const auto store = [&](const uint8_t* samples, int x) HWY_ATTR {
    U16 top_bits;
    if constexpr (sizeof(T) == 1) {
      top_bits = ShiftLeft<8>(PromoteTo(kU16, LoadU(Rebind<uint8_t, decltype(kU16)>(), samples)));
    } else if constexpr (sizeof(T) == 4) {
      const auto pixels = [&](int offset) HWY_ATTR {
        return ShiftRightSame(BitCast(kI32, LoadU(kU8, samples + offset)), shift);
      };
      top_bits = ShiftLeft<8>(NarrowTo16(pixels(0), pixels(kVectorBytes)));
    } else {
      const U16 codes =
          Min(ShiftRightSame(BitCast(kU16, LoadU(kU8, samples)), shift), Set(kU16, MaxCode(depth)));
      top_bits = ShiftLeftSame(codes, 16 - depth);
    }
    StoreU(BitCast(kI16, Xor(top_bits, Set(kU16, 0x8000))), kI16, to + x);
  };
  int x = columns.begin;
  for (; x + kLanes16 <= columns.end; x += kLanes16) {
    Prefetch(from + sizeof(T) * x + kPrefetchBytes);
    store(from + sizeof(T) * x, x);
  }
  uint8_t tail[2 * kVectorBytes] = {};
  std::memcpy(tail, from + sizeof(T) * x, sizeof(T) * (columns.end - x));
  store(tail, x);
}

void PairCodes(const PixelFormat& format, int component, const uint8_t* from, Range columns,
               int16_t* to) {
  auto* pair = format.sample_bytes() == 1 ? PairCodesOf<uint8_t> : PairCodesOf<uint16_t>;
  (format.is_rgb() ? PairCodesOf<uint32_t> : pair)(format, component, from, columns, to);
}

void PairFloats(const float* from, Affine to_pairs, Range columns, int16_t* to) {
  const auto rounded = [&](int x) HWY_ATTR {
    return RoundInRange(
        Min(Map(LoadU(kF32, from + x), to_pairs.scale, to_pairs.offset), Set(kF32, INT16_MAX)));
  };
  for (int x = columns.begin; x < columns.end; x += kLanes16)
    StoreU(BitCast(kI16, NarrowTo16(rounded(x), rounded(x + kLanes32))), kI16, to + x);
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

void Unweigh(const float* plain_colors, const float* weighted, const float* weights, float opaque,
             int count, float* to) {
  const F32 faint = Set(kF32, kFaintAlpha * opaque);
  const F32 per_faint = Set(kF32, 1 / (kFaintAlpha * opaque));
  for (int x = 0; x < count; x += kLanes32) {
    const F32 plain = Load(kF32, plain_colors + x);
    const F32 weight = Load(kF32, weights + x);
    const F32 share = Clamp(Mul(weight, per_faint), Zero(kF32), Set(kF32, 1));
    const F32 excess = Div(Sub(Load(kF32, weighted + x), Mul(weight, plain)), Max(weight, faint));
    Store(Add(plain, Mul(share, excess)), kF32, to + x);
  }
}

}  // namespace

const ScaleKernels& KernelsForScaling() {
  static constexpr ScaleKernels kKernels{
      kLanes32, {Filter<FloatWords>, Filter<PairWords>}, PairCodes, PairFloats, Weigh, Unweigh};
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
