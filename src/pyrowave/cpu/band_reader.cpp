#include "pyrowave/cpu/band_reader.hpp"

#include "pyrowave/syntax/block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pyrowave/cpu/band_reader.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::pyrowave::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// One byte for each value of an 8x8 block, in the stream's order.
struct alignas(kCacheLine) ByteTile {
  uint8_t bytes[64];
};

// With at most this many base planes, twice a magnitude plus one fits a signed byte.
constexpr uint32_t kNarrowBasePlanes = 3;

// Rows of an 8x8 block are handled whole, or in halves where vectors are short.
constexpr CappedTag<float, 8> kRow;
constexpr RebindToSigned<decltype(kRow)> kRowInts;
constexpr Repartition<uint8_t, decltype(kRow)> kRowBytes;
using RowInts = Vec<decltype(kRowInts)>;

// The bytes of a tile that lie in row y from column x, each in the top of a 32-bit lane.
template <class D = decltype(kRowBytes)>
HWY_INLINE RowInts RasterRow(const ByteTile& tile, int x, int y) {
  const uint8_t* four_rows = tile.bytes + 8 * x + y / 4 * 16;
  Vec<D> bytes;
  if constexpr (MaxLanes(D()) == 16) {
    bytes = Load(D(), four_rows);
  } else {
    bytes = Combine(D(), Load(Half<D>(), four_rows + 32), Load(Half<D>(), four_rows));
  }
  const uint32_t first = (y % 4 / 2 * 8U + y % 2) << 24 | 0x808080;
  HWY_ALIGN const uint32_t order[4] = {first, first + (2 << 24), first + (4 << 24),
                                       first + (6 << 24)};
  const auto indices = BitCast(D(), LoadDup128(RebindToUnsigned<decltype(kRow)>(), order));
  return BitCast(kRowInts, LookUpBytesOr0(bytes, indices));
}

// Where an 8x8 block goes.
struct Target {
  Strip& strip;
  int left;
};

template <class RowOf>
HWY_INLINE void StoreRows(Target to, RowOf row_of) {
  HWY_UNROLL(8)
  for (int y = 0; y < 8; ++y) {
    for (int x = 0; x < 8; x += MaxLanes(kRow))
      Store(row_of(x, y), kRow, to.strip.rows[y] + to.left + x);
  }
}

// Gives the next signs to the values that are not zero. Returns which are negative.
HWY_INLINE ByteMask TakeSigns(BlockCursor& cursor, ByteMask is_nonzero) {
  const uint8_t* from = cursor.block + cursor.sign_bit / 8;
  const uint32_t skipped = cursor.sign_bit % 8;
  const uint64_t signs = LoadLittle<uint64_t>(from) >> skipped | uint64_t{from[8]}
                                                                     << 1 << (63 - skipped);
  cursor.sign_bit += static_cast<uint32_t>(hwy::PopCount(BitsOf(kU8, is_nonzero)));
  return DealBits(signs, is_nonzero);
}

HWY_INLINE void DecodeNarrow(BlockCursor& cursor, uint64_t plane_counts, float scale, Target to) {
  ByteTile doubled;
  for (int at = 0; at < 64; at += kVectorBytes) {
    const uint8_t* planes = cursor.planes + SumOfBytes(plane_counts, at / 8);
    const U8 magnitude = RotateBitMatrices(LoadRuns(planes, plane_counts >> at));
    const ByteMask is_nonzero = Ne(magnitude, Zero(kU8));
    const U8 odd = Sub(Add(magnitude, magnitude), VecFromMask(kU8, is_nonzero));
    Store(IfThenElse(TakeSigns(cursor, is_nonzero), Sub(Zero(kU8), odd), odd), kU8,
          doubled.bytes + at);
  }
  const auto factor = Set(kRow, scale * 0x1p-25F);
  StoreRows(to, [&](int x, int y)
                    HWY_ATTR { return Mul(ConvertTo(kRow, RasterRow(doubled, x, y)), factor); });
}

// Up to 18 planes, taken eight at a time from the least significant. With a slice that no subblock
// can need, its loads would start before the block.
template <int kSlices>
HWY_INLINE void DecodeWide(BlockCursor& cursor, uint64_t plane_counts, float scale, Target to) {
  ByteTile slices[kSlices];
  ByteTile signs;
  for (int at = 0; at < 64; at += kVectorBytes) {
    U8 any = Zero(kU8);
    for (int slice = 0; slice < kSlices; ++slice) {
      // Subtracts from each byte without borrowing from the next.
      const uint64_t left = (plane_counts + (128 - 8 * slice) * kEachByte) ^ 128 * kEachByte;
      const U8 lanes =
          LoadLanesEndingAt(kU8, cursor.planes - 8 * slice, plane_counts * kEachByte >> at);
      const U8 bits = RotateBitMatrices(IfThenElseZero(LaneTails(left >> at), lanes));
      Store(bits, kU8, slices[slice].bytes + at);
      any = Or(any, bits);
    }
    Store(IfThenElseZero(TakeSigns(cursor, Ne(any, Zero(kU8))), Set(kU8, 0x80)), kU8,
          signs.bytes + at);
  }
  StoreRows(to, [&](int x, int y) HWY_ATTR {
    const RebindToUnsigned<decltype(kRow)> words;
    auto bits = Zero(words);
    for (int slice = 0; slice < kSlices; ++slice) {
      bits =
          Or(bits, ShiftRightSame(BitCast(words, RasterRow(slices[slice], x, y)), 24 - 8 * slice));
    }
    const auto magnitude = ConvertTo(kRow, BitCast(kRowInts, bits));
    const auto value = Mul(Add(magnitude, Min(magnitude, Set(kRow, 0.5F))), Set(kRow, scale));
    return Xor(value, BitCast(kRow, RasterRow(signs, x, y)));
  });
}

}  // namespace

void DecodeStrip(BlockCursor& shared_cursor, Strip& strip) {
  BlockCursor cursor = shared_cursor;  // A copy can live in registers.
  uint32_t present = cursor.ballot & 15;
  if (present != 15) {
    HWY_UNROLL(16)
    for (int i = 0; i < kStripRows * kBlockSide; i += kLanes32) {
      Store(Zero(kF32), kF32, strip.rows[i / kBlockSide] + i % kBlockSide);
    }
  }
  for (; present != 0; present &= present - 1, cursor.controls += 2, ++cursor.scales) {
    const Target to{strip, 8 * std::countr_zero(present)};
    const uint32_t base_planes = *cursor.scales & 15;
    const uint64_t plane_counts = PlaneCounts(LoadLittle<uint16_t>(cursor.controls), base_planes);
    const float scale = cursor.scale * ScaleFactor(*cursor.scales >> 4);
    if (HWY_LIKELY(base_planes <= kNarrowBasePlanes)) {
      DecodeNarrow(cursor, plane_counts, scale, to);
    } else if (base_planes + 3 <= 8) {
      DecodeWide<1>(cursor, plane_counts, scale, to);
    } else if (base_planes + 3 <= 16) {
      DecodeWide<2>(cursor, plane_counts, scale, to);
    } else {
      DecodeWide<3>(cursor, plane_counts, scale, to);
    }
    cursor.planes += SumOfBytes(plane_counts);
  }
  shared_cursor = cursor;
}

}  // namespace kiln::pyrowave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::pyrowave {

HWY_EXPORT(DecodeStrip);

BandReader::BandReader(const Simd& simd, const Band& band, float gain)
    : decode_strip_(KILN_DISPATCH(simd, DecodeStrip)),
      band_(band),
      gain_(gain),
      cursors_(band.columns) {}

void BandReader::Open(const FrameIndex& frame, int first_strip_row) {
  frame_ = &frame;
  first_strip_row_ = first_strip_row;
  short_block_ = FrameIndex::kAbsent;
}

void BandReader::StartBlock(BlockCursor& cursor, int block) const {
  const uint8_t* bytes = frame_->Block(block);
  if (bytes == nullptr) {
    cursor.ballot = 0;
    return;
  }
  const BlockHeader header = BlockHeader::Read(bytes);
  const int present = std::popcount(header.ballot);
  cursor = {.block = bytes,
            .controls = bytes + kHeaderBytes,
            .scales = bytes + kHeaderBytes + 2 * present,
            .planes = bytes + kHeaderBytes + 3 * present,
            .sign_bit = 8 * frame_->SignOffset(block),
            .end_bit = 32 * header.words,
            .ballot = header.ballot,
            .scale = BlockScale(header.quant_code) * gain_};
}

const Strip& BandReader::Read(int column, int strip_row, Strip& scratch) {
  static constexpr Strip kZeros{};
  if (strip_row * kStripRows >= band_.height) return kZeros;

  BlockCursor& cursor = cursors_[column];
  const int block = band_.first_block + strip_row / kStripsPerBlock * band_.columns + column;
  int strips = 1;
  if (strip_row % kStripsPerBlock == 0 || strip_row == first_strip_row_) {
    StartBlock(cursor, block);
    strips += strip_row % kStripsPerBlock;  // A strip's signs start where those above it end.
  }

  bool present = false;
  for (; strips > 0; --strips, cursor.ballot >>= 4) {
    present = (cursor.ballot & 15) != 0;
    if (present) decode_strip_(cursor, scratch);
  }
  if (present && cursor.sign_bit > cursor.end_bit) {
    short_block_ = std::min(short_block_, static_cast<uint32_t>(block));
  }
  return present ? scratch : kZeros;
}

}  // namespace kiln::pyrowave
#endif
