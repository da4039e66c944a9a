#include "pyrowave/packets/partial_frame.hpp"

#include <algorithm>
#include <utility>

#include "picture/color.hpp"
#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {

PartialFrame::PartialFrame(const Layout& layout)
    : layout_(&layout), offsets_(layout.block_count()) {
  bytes_.reserve(layout.ample_frame_bytes());
  Restart(0);
}

void PartialFrame::Restart(uint32_t sequence) {
  sequence_ = sequence;
  header_.reset();
  received_ = 0;
  coarsest_received_ = 0;
  bytes_.resize(kHeaderBytes);
  std::ranges::fill(offsets_, kAbsent);
}

void PartialFrame::Add(Bytes packet) {
  ForEachUnit(packet, [&](size_t /*offset*/, Bytes unit) {
    if (IsFrameHeader(unit)) {
      if (!header_) header_ = FrameHeader::Read(unit.data());
      return;
    }
    const uint32_t index = BlockHeader::Read(unit.data()).index;
    if (index >= offsets_.size() || offsets_[index] != kAbsent) return;
    bytes_.insert(bytes_.end(), unit.begin(), unit.end());
    offsets_[index] = static_cast<uint32_t>(bytes_.size() - unit.size());
    ++received_;
    coarsest_received_ += std::cmp_less(index, layout_->coarsest_block_count()) ? 1 : 0;
  });
}

bool PartialFrame::Contradicts(Bytes packet) const {
  bool differs = false;
  ForEachUnit(packet, [&](size_t /*offset*/, Bytes unit) {
    if (IsFrameHeader(unit)) {
      const FrameHeader other = FrameHeader::Read(unit.data());
      differs = differs || (header_ && (header_->block_count != other.block_count ||
                                        !(header_->color == other.color)));
    } else if (const uint32_t index = BlockHeader::Read(unit.data()).index;
               index < offsets_.size()) {
      const uint32_t offset = offsets_[index];
      differs = differs || (offset == kAbsent
                                ? is_whole()
                                : !std::ranges::equal(unit, Bytes(bytes_).subspan(
                                                                offset, UnitSize(bytes_, offset))));
    }
  });
  return differs;
}

kiln_reception PartialFrame::Reception(double min_share) const {
  const bool has_critical = header_ && coarsest_received_ == layout_->coarsest_block_count();
  kiln_reception reception{.has_critical_packets = has_critical || is_whole() ? 1U : 0U,
                           .blocks_received = received_,
                           .blocks_sent = header_ ? header_->block_count : 0};
  if (has_critical && received_ >= min_share * reception.blocks_sent)
    reception.readiness = KILN_READY_IN_PART;
  if (is_whole()) reception.readiness = KILN_READY_WHOLE;
  return reception;
}

Bytes PartialFrame::AsFrame() {
  FrameHeader header = header_.value();
  header.block_count = received_;
  header.Write(bytes_.data());
  return bytes_;
}

}  // namespace kiln::pyrowave
