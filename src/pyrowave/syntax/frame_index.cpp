#include "pyrowave/syntax/frame_index.hpp"

#include <algorithm>

#include <hwy/cache_control.h>

#include "base/error.hpp"
#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {
namespace {

constexpr size_t kMaxFrameBytes = 0x7FFFFFFF;
constexpr size_t kPrefetchBytes = 1024;
// Stores to a GPU drain while the walk goes on, if they come in pieces this small.
constexpr size_t kCopyBytes = 128;
constexpr size_t kMaxCodedBlockBytes = size_t{4} * 4095;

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

void FrameIndex::Open(Bytes frame) {
  if (frame.size() > kMaxFrameBytes) {
    Fail(KILN_ERROR_OVER_LIMIT, "a frame of ", frame.size(), " bytes is over the limit of 2 GiB");
  }
  header_ = FindFrameHeader(frame);
  CheckShape(header_, layout_);
  frame_ = frame;
  tail_offset_ = frame.size();
  damage_.clear();
}

void FrameIndex::Locate(uint8_t* copy) {
  std::ranges::fill(offsets_, kAbsent);
  const Bytes frame = frame_;
  const size_t whole_pieces = frame.size() - frame.size() % kCopyBytes;
  size_t copied = copy != nullptr ? 0 : frame.size();
  const uint32_t sequence = header_.sequence;
  const std::span offsets(offsets_);
  ForEachUnit(frame, [&](size_t offset, Bytes unit) {
    // Each block's place depends on the one before, so nothing else would fetch ahead.
    hwy::Prefetch(frame.data() + std::min(offset + kPrefetchBytes, frame.size() - 1));
    for (; copied < std::min(offset + unit.size(), whole_pieces); copied += kCopyBytes) {
      hwy::CopyBytes<kCopyBytes>(&frame[copied], copy + copied);
    }
    const uint32_t index = BlockHeader::Read(unit.data()).index;
    if (SequenceOf(unit) != sequence) {
      NoteDamage("the data at byte ", offset, " belongs to frame ", SequenceOf(unit),
                 " of the sequence, not ", sequence);
    } else if (!IsFrameHeader(unit) && index < offsets.size()) {
      // The format skips numbers that it does not know, and the first copy of a block wins.
      offsets[index] = std::min(offsets[index], static_cast<uint32_t>(offset));
    }
  });
  if (copy != nullptr) std::ranges::copy(frame.subspan(copied), copy + copied);
  const auto count =
      static_cast<size_t>(std::ssize(offsets) - std::ranges::count(offsets, kAbsent));
  if (count < header_.block_count)
    NoteDamage("the frame holds ", count, " of its ", header_.block_count, " blocks");
}

void FrameIndex::CheckBlocks() {
  for (size_t index = 0; index < offsets_.size(); ++index) {
    const uint32_t offset = offsets_[index];
    if (offset == kAbsent) continue;
    const size_t size = UnitSize(frame_, offset);
    const uint32_t sign_offset = SignOffsetOf(frame_.subspan(offset));
    if (sign_offset > size) {
      NoteDamage("block ", index, " has ", size, " bytes, but its bit planes end at byte ",
                 sign_offset);
      offsets_[index] = kAbsent;
      continue;
    }
    sign_offsets_[index] = static_cast<uint16_t>(sign_offset);
    if (offset + size + kPadding > frame_.size())
      tail_offset_ = std::min<size_t>(tail_offset_, offset);
  }
  std::ranges::copy(frame_.subspan(tail_offset_), tail_.begin());
}

void FrameIndex::ListOnly(int index, Bytes block) {
  frame_ = block;
  tail_offset_ = block.size();
  offsets_[index] = 0;
  sign_offsets_[index] = static_cast<uint16_t>(SignOffsetOf(block));
}

void FrameIndex::NoteShortSigns(uint32_t block) {
  NoteDamage("block ", block, " ends before the last of its signs");
}

}  // namespace kiln::pyrowave
