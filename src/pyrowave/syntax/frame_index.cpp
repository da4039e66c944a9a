#include "pyrowave/syntax/frame_index.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "pyrowave/syntax/block.hpp"

namespace kiln::pyrowave {
namespace {

constexpr size_t kMaxFrameBytes = 0x7FFFFFFF;
constexpr size_t kMaxCodedBlockBytes = size_t{4} * 4095;

// The size of the frame header or the block at `offset`.
size_t UnitSize(Bytes frame, size_t offset) {
  const size_t left = frame.size() - offset;
  if (left < kHeaderBytes) {
    Fail(KILN_ERROR_CORRUPT, "the frame ends ", left, " bytes into the header at byte ", offset);
  }
  if (IsFrameHeader(LoadLittle<uint32_t>(&frame[offset]))) return kHeaderBytes;

  const BlockHeader block = BlockHeader::Read(&frame[offset]);
  const size_t size = size_t{4} * block.words;
  if (size < kHeaderBytes) {
    Fail(KILN_ERROR_CORRUPT, "block ", block.index, " at byte ", offset, " claims ", block.words,
         " words, less than its own header");
  }
  if (size > left) {
    Fail(KILN_ERROR_CORRUPT, "block ", block.index, " at byte ", offset, " claims ", size,
         " bytes, but the frame ends after ", left);
  }
  return size;
}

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

FrameHeader FindFrameHeader(Bytes frame) {
  for (size_t offset = 0; offset < frame.size();) {
    const size_t size = UnitSize(frame, offset);
    if (IsFrameHeader(LoadLittle<uint32_t>(&frame[offset]))) {
      return FrameHeader::Read(&frame[offset]);
    }
    offset += size;
  }
  Fail(KILN_ERROR_CORRUPT, "the frame's ", frame.size(), " bytes hold no start of frame header");
}

FrameIndex::FrameIndex(const Layout& layout)
    : layout_(layout),
      offsets_(layout.block_count()),
      sign_offsets_(layout.block_count()),
      tail_(kMaxCodedBlockBytes + 2 * kPadding) {}

template <class... Parts>
void FrameIndex::NoteDamage(const Parts&... parts) {
  if (damage_.empty()) damage_ = Text(parts...);
}

void FrameIndex::Build(Bytes frame) {
  if (frame.size() > kMaxFrameBytes) {
    Fail(KILN_ERROR_OVER_LIMIT, "a frame of ", frame.size(), " bytes is over the limit of 2 GiB");
  }
  header_ = FindFrameHeader(frame);
  if (std::cmp_not_equal(header_.width, layout_.width()) ||
      std::cmp_not_equal(header_.height, layout_.height()) || header_.chroma != layout_.chroma()) {
    Fail(KILN_ERROR_CORRUPT, "the frame is ", header_.width, "x", header_.height, " ",
         ChromaName(header_.chroma), ", but the stream is ", layout_.width(), "x", layout_.height(),
         " ", ChromaName(layout_.chroma()));
  }
  frame_ = frame;
  tail_offset_ = frame.size();
  damage_.clear();
  std::ranges::fill(offsets_, kAbsent);

  uint32_t block_count = 0;
  for (size_t offset = 0, size = 0; offset < frame.size(); offset += size) {
    size = UnitSize(frame, offset);
    const auto first_word = LoadLittle<uint32_t>(&frame[offset]);
    if (SequenceOf(first_word) != header_.sequence) {
      NoteDamage("the data at byte ", offset, " belongs to frame ", SequenceOf(first_word),
                 " of the sequence, not ", header_.sequence);
    } else if (!IsFrameHeader(first_word) && AddBlock(offset, size)) {
      ++block_count;
    }
  }
  if (block_count < header_.block_count) {
    NoteDamage("the frame holds ", block_count, " of its ", header_.block_count, " blocks");
  }
}

bool FrameIndex::AddBlock(size_t offset, size_t size) {
  if (offset < tail_offset_ && offset + size + kPadding > frame_.size()) {
    std::ranges::copy(frame_.subspan(offset), tail_.begin());
    tail_offset_ = offset;
  }
  const uint8_t* block = Padded(offset);
  const BlockHeader header = BlockHeader::Read(block);
  // The format skips numbers that it does not know, and the first copy of a block wins.
  if (header.index >= offsets_.size() || offsets_[header.index] != kAbsent) return false;

  const uint32_t sign_offset = kHeaderBytes + CodedBytes(block + kHeaderBytes, header.ballot);
  if (sign_offset > size) {
    NoteDamage("block ", header.index, " has ", size, " bytes, but its bit planes end at byte ",
               sign_offset);
    return false;
  }
  offsets_[header.index] = static_cast<uint32_t>(offset);
  sign_offsets_[header.index] = static_cast<uint16_t>(sign_offset);
  return true;
}

void FrameIndex::NoteShortSigns(uint32_t block) {
  NoteDamage("block ", block, " ends before the last of its signs");
}

}  // namespace kiln::pyrowave
