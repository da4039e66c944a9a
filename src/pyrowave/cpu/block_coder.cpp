#include "pyrowave/cpu/block_coder.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pyrowave/cpu/block_coder.cpp"
#include <hwy/foreach_target.h>

#include "pyrowave/cpu/quantiser-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::pyrowave::HWY_NAMESPACE {
namespace {

constexpr int kSubblocks = kStripsPerBlock * kSubblocksPerStrip;

template <kiln_effort kEffort>
constexpr int kFinestCode = kEffort == KILN_EFFORT_BEST ? kFinestScaleCode : kUsualScaleCode;

// The band's scale, unless the block's largest value would need more than kMaxPlanes at it.
HWY_INLINE float BlockScaleFor(const StoredBlock& block, float band_scale) {
  constexpr float kLargest = ((1 << kMaxPlanes) - 2) * ScaleFactor(kFinestScaleCode);
  return std::max(band_scale, RoundScaleUp(std::ranges::max(block.peaks) * (1 / kLargest)));
}

// Calls visit(strip, lane, scale, choice) for each vector of subblocks that may have something to
// send. Returns the block's size in words, or 0 if it gains less than it costs.
template <kiln_effort kEffort, class Visit>
HWY_INLINE int ChooseBlock(const StoredBlock& block, float block_scale, bool required,
                           Visit visit) {
  // Only a subblock full of values just below this could pay for itself.
  const float idle_peak = 0.9F * ScaleFactor(kFinestCode<kEffort>) * block_scale;
  I16 bits = Zero(kI16);
  I16 gain = Zero(kI16);
  for (int strip = 0; strip < kStripsPerBlock; ++strip) {
    if (block.peaks[strip] < idle_peak) continue;
    Prefetch(block.strips[strip] + 2);  // For the block after the next.
    const StripScale scale(block.peaks[strip], block_scale, kFinestCode<kEffort>);
    for (int lane = 0; lane < kSubblocksPerStrip; lane += kLanes16) {
      const Choice choice = Choose<kEffort>(*block.strips[strip], lane, scale);
      bits = Add(bits, choice.bits);
      gain = Add(gain, choice.gain);
      visit(strip, lane, scale, choice);
    }
  }
  // Both sums fit 15 bits, so one reduction serves them.
  I16 lower;
  I16 upper;
  ZipBlocks<int16_t>(bits, gain, lower, upper);
  const int sums = GetLane(SumOfLanes(kI32, BitCast(kI32, Add(lower, upper))));
  constexpr int kMinGain =
      static_cast<int>(kBlockOverheadBits * kBitCost / 3 * (1 << kFractionBits));
  const int words = kHeaderBytes / 4 + DivCeil(sums & 0xFFFF, 32);
  if (required) return std::max(words, kEmptyBlockWords);
  return sums >> 16 > kMinGain ? words : 0;
}

struct Fit {
  float block_scale;
  int words;
};

// Calls choose(block_scale), which returns the words, at coarser scales until they are few enough.
template <class Choose>
HWY_INLINE Fit FitBlock(const StoredBlock& block, BlockSettings settings, Choose choose) {
  for (float scale = BlockScaleFor(block, settings.band_scale);;) {
    const int words = choose(scale);
    if (words <= settings.max_words) return {scale, words};
    scale =
        RoundScaleUp(scale * (kLeastCoarsening +
                              kCoarseningPerWord * static_cast<float>(words - settings.max_words)));
  }
}

template <kiln_effort kEffort>
int Measure(const StoredBlock& block, BlockSettings settings) {
  const auto choose = [&](float block_scale) HWY_ATTR {
    return ChooseBlock<kEffort>(block, block_scale, settings.required,
                                [](int, int, const StripScale&, const Choice&) HWY_ATTR {});
  };
  return FitBlock(block, settings, choose).words;
}

// A quantised 32x32 block as bytes, in the stream's order.
struct Levels {
  alignas(kCacheLine) uint8_t low[kSubblocks * kValuesPerSubblock];
  alignas(kCacheLine) uint8_t high[kSubblocks * kValuesPerSubblock];  // With the sign on top.
  alignas(kCacheLine) uint8_t planes[kSubblocks];
  alignas(kCacheLine) uint8_t scale_bytes[kSubblocks];  // The same for all of an 8x8 block.
};

// From a vector for each pair of a subblock's values to eight bytes in a row for each subblock.
HWY_INLINE void StoreBySubblock(const std::array<U16, 4>& pairs, uint8_t* to) {
  U16 first[2];
  U16 second[2];
  ZipBlocks<uint16_t>(pairs[0], pairs[1], first[0], first[1]);
  ZipBlocks<uint16_t>(pairs[2], pairs[3], second[0], second[1]);
  for (int half = 0; half < 2; ++half) {
    U16 subblocks[2];
    ZipBlocks<uint32_t>(first[half], second[half], subblocks[0], subblocks[1]);
    ScatterBlocks(BitCast(kU8, subblocks[0]), to + 32 * half, 64);
    ScatterBlocks(BitCast(kU8, subblocks[1]), to + 32 * half + 16, 64);
  }
}

HWY_INLINE void Quantise(const StoredStrip& strip, int lane, const StripScale& scale,
                         const Choice& choice, int first_subblock, Levels& levels) {
  const Magnitudes x = InSteps(strip, lane, choice.multiplier);
  const I16 largest_level = LargestLevel(choice);
  const auto signed_level = [&](int v) HWY_ATTR {
    const I16 level = LevelOf(x[v], choice, largest_level, scale.fraction_bits);
    return BitCast(kU16, OrAnd(level, Load(kI16, strip.values[v] + lane), Set(kI16, INT16_MIN)));
  };
  std::array<U16, 4> low{};
  std::array<U16, 4> high{};
  HWY_UNROLL(4)
  for (int pair = 0; pair < 4; ++pair) {
    const U16 even = signed_level(2 * pair);
    const U16 odd = signed_level(2 * pair + 1);
    low[pair] = OrAnd(ShiftLeft<8>(odd), even, Set(kU16, 0x00FF));
    high[pair] = OrAnd(ShiftRight<8>(even), odd, Set(kU16, 0xFF00));
  }
  StoreBySubblock(low, levels.low + first_subblock * kValuesPerSubblock);
  StoreBySubblock(high, levels.high + first_subblock * kValuesPerSubblock);

  const Rebind<uint8_t, decltype(kI16)> bytes;
  Store(DemoteTo(bytes, choice.planes), bytes, levels.planes + first_subblock);
  Store(DemoteTo(bytes, Or(ShiftLeft<4>(choice.scale_code), choice.base_planes)), bytes,
        levels.scale_bytes + first_subblock);
}

class SignWriter {
 public:
  SignWriter() { words_[0] = 0; }

  HWY_INLINE void Append(uint64_t negative, uint64_t nonzero) {
    const uint64_t signs = ExtractBits(negative, nonzero);
    words_[count_ / 64] |= signs << count_ % 64;
    words_[count_ / 64 + 1] = signs >> 1 >> (63 - count_ % 64);
    count_ += hwy::PopCount(nonzero);
  }

  // Writes zeros for at least a word past the signs, which pads the block.
  HWY_INLINE void Flush(uint8_t* to) const {
    std::memcpy(to, words_, sizeof words_);
    StoreLittle(to + DivCeil(count_, 8), uint32_t{0});
  }

 private:
  uint64_t words_[kSubblocks * kValuesPerSubblock / 64 + 1];
  size_t count_ = 0;
};

HWY_INLINE U8 PlanesOf(U8 values) {
  return ReverseBytesOf64(RotateBitMatrices(ReverseBytesOf64(values)));
}

// For subblocks of more than eight planes, whose high and low planes have to be woven together.
HWY_NOINLINE void WriteWidePlanes(U8 low, U8 high, uint64_t plane_counts, uint8_t* to) {
  HWY_ALIGN uint8_t slices[2][kVectorBytes];
  Store(PlanesOf(low), kU8, slices[0]);
  Store(PlanesOf(high), kU8, slices[1]);
  for (int at = 0; at < kVectorBytes; at += 8, plane_counts >>= 8) {
    const int count = static_cast<int>(plane_counts & 0xFF);
    for (const int slice : {1, 0}) {
      const int length = std::clamp(count - 8 * slice, 0, 8);
      StoreLittle(to, LoadLittle<uint64_t>(slices[slice] + at) >> ((64 - 8 * length) & 63));
      to += length;
    }
  }
}

HWY_INLINE void WritePlanesAndSigns(const Levels& levels, int block8, uint64_t plane_counts,
                                    bool is_wide, uint8_t* planes, SignWriter& signs) {
  uint64_t negative = 0;
  uint64_t nonzero = 0;
  for (int at = 0; at < 64; at += kVectorBytes) {
    const U8 low = Load(kU8, levels.low + 64 * block8 + at);
    const U8 signed_high = Load(kU8, levels.high + 64 * block8 + at);
    const U8 high = And(signed_high, Set(kU8, 0x7F));
    negative |= BitsOf(kU8, Ne(signed_high, high)) << at;
    nonzero |= BitsOf(kU8, Ne(Or(low, high), Zero(kU8))) << at;
    uint8_t* to = planes + SumOfBytes(plane_counts, at / 8);
    if (is_wide) {
      WriteWidePlanes(low, high, plane_counts >> at, to);
    } else {
      StoreRuns(PlanesOf(low), plane_counts >> at, to);
    }
  }
  signs.Append(negative, nonzero);
}

// Returns the ballot. Writes up to a few vectors past the block's end.
HWY_INLINE uint32_t WriteBody(const Levels& levels, uint8_t* to) {
  uint32_t ballot = 0;
  for (int block8 = 0; block8 < 16; ++block8) {
    ballot |= (LoadLittle<uint64_t>(levels.planes + 8 * block8) != 0 ? 1U : 0U) << block8;
  }
  if (ballot == 0) {
    StoreLittle(to, uint32_t{0});
    return 1;
  }

  const size_t present = hwy::PopCount(ballot);
  uint8_t* scale_bytes = to + 2 * present;
  uint8_t* planes = to + 3 * present;
  SignWriter signs;
  for (uint32_t left = ballot; left != 0; left &= left - 1, to += 2) {
    const int block8 = std::countr_zero(left);
    const auto plane_counts = LoadLittle<uint64_t>(levels.planes + 8 * block8);
    const uint8_t scale_byte = levels.scale_bytes[8 * block8];
    const uint32_t base_planes = scale_byte & 15U;
    StoreLittle(to, ControlWord(plane_counts, base_planes));
    *scale_bytes++ = scale_byte;
    WritePlanesAndSigns(levels, block8, plane_counts, base_planes + 3 > 8, planes, signs);
    planes += SumOfBytes(plane_counts);
  }
  signs.Flush(planes);
  return ballot;
}

template <kiln_effort kEffort>
void Write(const StoredBlock& block, BlockSettings settings, uint32_t index, uint32_t sequence,
           uint8_t* to) {
  Levels levels;
  const auto quantise = [&](int strip, int lane, const StripScale& scale,
                            const Choice& choice) HWY_ATTR {
    Quantise(*block.strips[strip], lane, scale, choice, strip * kSubblocksPerStrip + lane, levels);
  };
  const Fit fit = FitBlock(block, settings, [&](float block_scale) HWY_ATTR {
    std::ranges::fill(levels.planes, 0);
    return ChooseBlock<kEffort>(block, block_scale, settings.required, quantise);
  });
  const auto words = static_cast<uint32_t>(fit.words);

  // Another thread may be writing the next block, so the overrun goes here.
  HWY_ALIGN uint8_t body[4 * kMaxBlockWords + 4 * kCacheLine];
  const uint32_t ballot = WriteBody(levels, body);
  BlockHeader{ballot, words, sequence, QuantCodeOf(fit.block_scale), index}.Write(to);
  std::memcpy(to + kHeaderBytes, body, 4 * words - kHeaderBytes);
}

template <kiln_effort kEffort>
constexpr BlockCoder kCoder{Measure<kEffort>, Write<kEffort>};

}  // namespace

const BlockCoder& CoderFor(kiln_effort effort) {
  return effort == KILN_EFFORT_BEST ? kCoder<KILN_EFFORT_BEST> : kCoder<KILN_EFFORT_DEFAULT>;
}

}  // namespace kiln::pyrowave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::pyrowave {

HWY_EXPORT(CoderFor);

const BlockCoder& BlockCoder::For(const Simd& simd, kiln_effort effort) {
  return KILN_DISPATCH(simd, CoderFor)(effort);
}

}  // namespace kiln::pyrowave
#endif
