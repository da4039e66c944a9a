// A coded 32x32 block: a header, a control word and a scale byte for each 8x8 block that is
// present, their bit planes, and the signs of the values that are not zero.
#pragma once

#include <bit>
#include <cstdint>

#include "base/bytes.hpp"

namespace kiln::pyrowave {

inline constexpr int kHeaderBytes = 8;  // Of a block, and of a frame.
inline constexpr uint32_t kSequenceCount = 8;
inline constexpr uint64_t kEachByte = 0x0101010101010101;

constexpr bool IsFrameHeader(uint32_t first_word) { return first_word >> 31 != 0; }
constexpr uint32_t SequenceOf(uint32_t first_word) { return BitField(first_word, 28, 3); }

struct BlockHeader {
  uint32_t ballot;  // Which 8x8 blocks are present, in raster order.
  uint32_t words;
  uint32_t sequence;
  uint32_t quant_code;
  uint32_t index;

  static BlockHeader Read(const uint8_t* from) {
    const auto first = LoadLittle<uint32_t>(from);
    const auto second = LoadLittle<uint32_t>(from + 4);
    return {BitField(first, 0, 16), BitField(first, 16, 12), SequenceOf(first),
            BitField(second, 0, 8), second >> 8};
  }

  void Write(uint8_t* to) const {
    StoreLittle(to, ballot | words << 16 | sequence << 28);
    StoreLittle(to + 4, quant_code | index << 8);
  }
};

// A quant_code is a tiny float: its scale is (8 + low three bits) * 2^(1 - high five bits).
inline constexpr uint32_t kQuantCodeExponent = 127 + 4;
constexpr float BlockScale(uint32_t quant_code) {
  return std::bit_cast<float>((kQuantCodeExponent - (quant_code >> 3)) << 23 | (quant_code & 7)
                                                                                   << 20);
}
constexpr uint32_t QuantCodeOf(float block_scale) {
  const auto bits = std::bit_cast<uint32_t>(block_scale);
  return (kQuantCodeExponent - (bits >> 23)) << 3 | BitField(bits, 20, 3);
}
// A scale just above or equal to `scale` that a quant_code can stand for.
constexpr float RoundScaleUp(float scale) {
  return std::bit_cast<float>((std::bit_cast<uint32_t>(scale) + 0xFFFFF) & ~0xFFFFFU);
}

// What an 8x8 block's scale code multiplies the block's scale by.
constexpr float ScaleFactor(int scale_code) { return static_cast<float>(scale_code + 2) / 8; }

// The number of planes of each of an 8x8 block's subblocks, a byte each.
constexpr uint64_t PlaneCounts(uint16_t control, uint32_t base_planes) {
  uint64_t extra = control;
  extra = (extra | extra << 24) & 0x000000FF000000FF;
  extra = (extra | extra << 12) & 0x000F000F000F000F;
  extra = (extra | extra << 6) & 0x0303030303030303;
  return extra + base_planes * kEachByte;
}

constexpr uint16_t ControlWord(uint64_t plane_counts, uint32_t base_planes) {
  uint64_t extra = plane_counts - base_planes * kEachByte;
  extra = (extra | extra >> 6) & 0x000F000F000F000F;
  extra = (extra | extra >> 12) & 0x000000FF000000FF;
  return static_cast<uint16_t>(extra | extra >> 24);
}

// The sum of the lowest `count` bytes, from 0 to 8, which must be below 256.
constexpr uint32_t SumOfBytes(uint64_t bytes, int count = 8) {
  return count == 0 ? 0 : static_cast<uint8_t>(bytes * kEachByte >> (8 * count - 8));
}

}  // namespace kiln::pyrowave
