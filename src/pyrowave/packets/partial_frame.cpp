#include "pyrowave/packets/partial_frame.hpp"

#include <algorithm>

#include "picture/color.hpp"
#include "pyrowave/packets/packet_check.hpp"
#include "pyrowave/syntax/frame_index.hpp"
#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {

PartialFrame::PartialFrame(const Simd& simd, const Layout& layout)
    : layout_(&layout), recovery_(simd, layout), offsets_(layout.block_count()) {
  bytes_.reserve(layout.ample_frame_bytes());
  bytes_.resize(kHeaderBytes);
  Restart(0);
}

void PartialFrame::Restart(uint32_t sequence) {
  sequence_ = sequence;
  header_.reset();
  blocks_received_ = 0;
  packets_recovered_ = 0;
  size_ = kHeaderBytes;
  std::ranges::fill(offsets_, kAbsent);
  recovery_.Restart();
}

void PartialFrame::Add(Bytes packet) {
  AddUnits(packet);
  if (!is_whole()) recovery_.Add(packet, [&](Bytes recovered) { AddRecovered(recovered); });
}

void PartialFrame::AddUnits(Bytes packet) {
  MakeRoom(size_ + packet.size());
  // New blocks that lie together are copied together, which is usually the whole packet.
  size_t run_start = 0;
  const auto copy_run = [&](size_t run_end) {
    std::ranges::copy(packet.subspan(run_start, run_end - run_start), &bytes_[size_]);
    size_ += run_end - run_start;
  };
  ForEachUnit(packet, [&](size_t offset, Bytes unit) {
    const uint32_t index = BlockHeader::Read(unit.data()).index;
    if (!IsFrameHeader(unit) && index < offsets_.size() && offsets_[index] == kAbsent) {
      offsets_[index] = static_cast<uint32_t>(size_ + offset - run_start);
      ++blocks_received_;
      return;
    }
    if (IsFrameHeader(unit) && !header_) header_ = FrameHeader::Read(unit.data());
    copy_run(offset);
    run_start = offset + unit.size();
  });
  copy_run(packet.size());
}

void PartialFrame::AddRecovered(Bytes packet) {
  try {
    CheckPacket(packet, *layout_);
  } catch (const Failure&) {
    return;  // The fault may be any earlier packet's, so the one being pushed does not fail.
  }
  if (Contradicts(packet)) return;
  AddUnits(packet);
  ++packets_recovered_;
}

void PartialFrame::MakeRoom(size_t size) {
  bytes_.resize(std::max(bytes_.size(), size + FrameIndex::kPadding));
}

Bytes PartialFrame::Block(int block) const {
  return Bytes(bytes_).subspan(offsets_[block], UnitSize(bytes_, offsets_[block]));
}

bool PartialFrame::Contradicts(Bytes packet) const {
  bool differs = SequenceOf(packet) != sequence_;
  ForEachUnit(packet, [&](size_t /*offset*/, Bytes unit) {
    if (IsFrameHeader(unit)) {
      const FrameHeader other = FrameHeader::Read(unit.data());
      differs = differs || (header_ && (header_->block_count != other.block_count ||
                                        !(header_->color == other.color)));
    } else if (const auto index = static_cast<int>(BlockHeader::Read(unit.data()).index);
               index < layout_->block_count()) {
      differs = differs || (Has(index) ? !std::ranges::equal(unit, Block(index)) : is_whole());
    }
  });
  return differs;
}

Bytes PartialFrame::AsFrame(std::span<const Bytes> lent_blocks) {
  size_t size = size_;
  for (const Bytes block : lent_blocks) {
    MakeRoom(size + block.size());
    std::ranges::copy(block, &bytes_[size]);
    BlockHeader lent = BlockHeader::Read(block.data());
    lent.sequence = sequence_;
    lent.Write(&bytes_[size]);
    size += block.size();
  }
  FrameHeader header = header_.value();
  header.block_count = blocks_received_ + static_cast<uint32_t>(lent_blocks.size());
  header.Write(bytes_.data());
  return Bytes(bytes_).first(size);
}

}  // namespace kiln::pyrowave
