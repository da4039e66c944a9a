#include "pyrowave/syntax/frame_index.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {
namespace {

constexpr size_t kMaxFrameBytes = 0x7FFFFFFF;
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

void FrameIndex::Build(Bytes frame) {
  if (frame.size() > kMaxFrameBytes) {
    Fail(KILN_ERROR_OVER_LIMIT, "a frame of ", frame.size(), " bytes is over the limit of 2 GiB");
  }
  header_ = FindFrameHeader(frame);
  CheckShape(header_, layout_);
  frame_ = frame;
  tail_offset_ = frame.size();
  damage_.clear();
  std::ranges::fill(offsets_, kAbsent);

  uint32_t block_count = 0;
  ForEachUnit(frame, [&](size_t offset, Bytes unit) {
    if (SequenceOf(unit) != header_.sequence) {
      NoteDamage("the data at byte ", offset, " belongs to frame ", SequenceOf(unit),
                 " of the sequence, not ", header_.sequence);
    } else if (!IsFrameHeader(unit) && AddBlock(offset, unit.size())) {
      ++block_count;
    }
  });
  if (block_count < header_.block_count) {
    NoteDamage("the frame holds ", block_count, " of its ", header_.block_count, " blocks");
  }
}

bool FrameIndex::AddBlock(size_t offset, size_t size) {
  if (offset < tail_offset_ && offset + size + kPadding > frame_.size()) {
    std::ranges::copy(frame_.subspan(offset), tail_.begin());
    tail_offset_ = offset;
  }
  const BlockHeader header = BlockHeader::Read(&frame_[offset]);
  // The format skips numbers that it does not know, and the first copy of a block wins.
  if (header.index >= offsets_.size() || offsets_[header.index] != kAbsent) return false;

  const uint32_t sign_offset = SignOffsetOf(frame_.subspan(offset));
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
