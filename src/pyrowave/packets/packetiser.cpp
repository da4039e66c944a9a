#include "pyrowave/packets/packetiser.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "pyrowave/syntax/frame_index.hpp"
#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {

Packetiser::Packetiser(const kiln_stream_info& stream, size_t packet_size)
    : layout_(stream.width, stream.height, stream.chroma),
      packet_size_(std::min<size_t>(packet_size, INT32_MAX)) {
  RequireArgument(packet_size >= KILN_MIN_PACKET_SIZE, "a packet takes at least ",
                  KILN_MIN_PACKET_SIZE, " bytes, not ", packet_size);
  const size_t units = layout_.block_count() + size_t{1};
  units_.reserve(units);
  packets_.reserve(units);
  room_.reserve(2 * std::bit_ceil(units));
  bytes_.reserve(layout_.ample_frame_bytes());
}

void Packetiser::ListUnits(Bytes frame) {
  CheckShape(FindFrameHeader(frame), layout_);
  units_.clear();
  ForEachUnit(frame, [&](size_t /*offset*/, Bytes unit) {
    const bool is_critical =
        IsFrameHeader(unit) ||
        std::cmp_less(BlockHeader::Read(unit.data()).index, layout_.coarsest_block_count());
    units_.push_back({unit, is_critical});
  });
}

// A unit that no packet can hold takes an empty one.
uint32_t Packetiser::TakeRoom(size_t size) {
  const auto needed = static_cast<uint32_t>(std::min(size, packet_size_));
  const size_t leaves = room_.size() / 2;
  size_t node = 1;
  while (node < leaves) node = 2 * node + (room_[2 * node] < needed ? 1 : 0);
  const auto packet = static_cast<uint32_t>(node - leaves);
  room_[node] -= needed;
  for (node /= 2; node > 0; node /= 2) room_[node] = std::max(room_[2 * node], room_[2 * node + 1]);
  return packet;
}

kiln_packets Packetiser::Split(Bytes frame) {
  ListUnits(frame);
  // First fit leaves at most one packet half empty.
  const size_t most_packets = std::min(units_.size(), 2 * frame.size() / packet_size_ + 2);
  room_.assign(2 * std::bit_ceil(most_packets), static_cast<uint32_t>(packet_size_));
  packets_.clear();
  kiln_packets result{};
  for (const bool critical : {true, false}) {
    for (Unit& unit : units_) {
      if (unit.is_critical != critical) continue;
      unit.packet = TakeRoom(unit.bytes.size());
      if (unit.packet == packets_.size()) packets_.emplace_back();
      packets_[unit.packet].size += unit.bytes.size();
      result.oversized_count += unit.bytes.size() > packet_size_ ? 1 : 0;
    }
    if (critical) result.critical_count = static_cast<uint32_t>(packets_.size());
  }

  bytes_.resize(std::max(bytes_.size(), frame.size()));
  const uint8_t* next = bytes_.data();
  for (kiln_packet& packet : packets_)
    packet.data = std::exchange(next, next + std::exchange(packet.size, 0));
  for (const Unit& unit : units_) {
    kiln_packet& packet = packets_[unit.packet];
    std::ranges::copy(unit.bytes, &bytes_[packet.data - bytes_.data() + packet.size]);
    packet.size += unit.bytes.size();
  }
  result.packets = packets_.data();
  result.count = static_cast<uint32_t>(packets_.size());
  return result;
}

}  // namespace kiln::pyrowave
