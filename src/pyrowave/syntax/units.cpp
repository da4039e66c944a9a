#include "pyrowave/syntax/units.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace kiln::pyrowave {
namespace {

// How far CodedBytes may read into a block.
constexpr size_t kReach = kHeaderBytes + 48;

// The bytes that the tables and planes of a block take. Works on whole words, so it reads on past
// the tables and masks off the excess.
uint32_t CodedBytes(const uint8_t* tables, uint32_t ballot) {
  static constexpr auto kMasks = [] {
    std::array<uint8_t, 64> masks{};
    std::fill_n(masks.begin(), 32, 0xFF);
    return masks;
  }();
  const auto word = [](const uint8_t* table, int size, int at) {
    return LoadLittle<uint64_t>(table + at) & LoadLittle<uint64_t>(&kMasks[32 - size + at]);
  };
  const auto add_nibbles = [](uint64_t nibbles) {
    return (nibbles & 15 * kEachByte) + (nibbles >> 4 & 15 * kEachByte);
  };
  const auto add_pairs = [](uint64_t pairs) {
    return (pairs & 0x33 * kEachByte) + (pairs >> 2 & 0x33 * kEachByte);
  };

  const int count = std::popcount(ballot);
  uint32_t bytes = 3 * count;
  for (int at = 0; at < 32; at += 16) {
    bytes += SumOfBytes(add_nibbles(add_pairs(word(tables, 2 * count, at)) +
                                    add_pairs(word(tables, 2 * count, at + 8))));
    bytes += 8 * SumOfBytes(word(tables + 2 * count, count, at / 2) & 15 * kEachByte);
  }
  return bytes;
}

}  // namespace

void FailToWalk(Bytes data, size_t offset) {
  const size_t left = data.size() - offset;
  if (left < kHeaderBytes)
    Fail(KILN_ERROR_CORRUPT, "the data ends ", left, " bytes into the header at byte ", offset);
  const BlockHeader block = BlockHeader::Read(&data[offset]);
  if (4 * block.words < kHeaderBytes) {
    Fail(KILN_ERROR_CORRUPT, "block ", block.index, " at byte ", offset, " claims ", block.words,
         " words, less than its own header");
  }
  Fail(KILN_ERROR_CORRUPT, "block ", block.index, " at byte ", offset, " claims ", 4 * block.words,
       " bytes, but the data ends after ", left);
}

uint32_t SignOffsetOf(Bytes rest) {
  std::array<uint8_t, kReach> padded;
  const uint8_t* block = rest.data();
  if (rest.size() < kReach) {
    std::fill(std::ranges::copy(rest, padded.begin()).out, padded.end(), 0);
    block = padded.data();
  }
  return kHeaderBytes + CodedBytes(block + kHeaderBytes, BlockHeader::Read(block).ballot);
}

bool HasShape(const FrameHeader& header, const Layout& layout) {
  return std::cmp_equal(header.width, layout.width()) &&
         std::cmp_equal(header.height, layout.height()) && header.chroma == layout.chroma();
}

void CheckShape(const FrameHeader& header, const Layout& layout) {
  if (!HasShape(header, layout)) {
    Fail(KILN_ERROR_CORRUPT, "the frame is ", header.width, "x", header.height, " ",
         ChromaName(header.chroma), ", but the stream is ", layout.width(), "x", layout.height(),
         " ", ChromaName(layout.chroma()));
  }
}

}  // namespace kiln::pyrowave
