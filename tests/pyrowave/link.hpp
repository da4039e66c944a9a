// Frames as packets, for tests that lose or reorder them.
#pragma once

#include <algorithm>
#include <vector>

#include "framekiln/pyrowave.hpp"
#include "model/pyrowave_frame.hpp"
#include "support/coding.hpp"

namespace kiln::test {

struct SentFrame {
  SentFrame(const kiln_stream_info& stream, Buffer frame, size_t packet_size,
            kiln_packetiser_options options = {})
      : bytes(std::move(frame)) {
    Packetiser packetiser(Context({.threads = 1}), stream, packet_size);
    packetiser.Configure(options);
    const kiln_packets split = packetiser.Split(bytes);
    for (const kiln_packet& packet : std::span(split.packets, split.count))
      packets.emplace_back(packet.data, packet.data + packet.size);
    kinds.assign(split.kinds, split.kinds + split.count);
    critical_count = split.critical_count;
    oversized_count = split.oversized_count;
  }

  Buffer bytes;
  std::vector<Buffer> packets;
  std::vector<kiln_packet_kind> kinds;
  size_t critical_count;
  size_t oversized_count;
};

inline Buffer BytesOf(const kiln_reception& frame) { return {frame.data, frame.data + frame.size}; }

// The header and the blocks of a frame or a packet, in an order of their own.
inline std::vector<Buffer> UnitsOf(const Buffer& bytes) {
  std::vector<Buffer> units;
  for (auto next = bytes.begin(); next != bytes.end(); next += std::ssize(units.back())) {
    units.emplace_back(next, next + (next[3] >= 0x80 ? 8 : 4 * (next[2] | (next[3] & 15) << 8)));
  }
  std::ranges::sort(units);
  return units;
}

inline bool IsHeader(const Buffer& unit) { return unit[3] >= 0x80; }
inline int IndexOf(const Buffer& block) { return block[5] | block[6] << 8 | block[7] << 16; }

}  // namespace kiln::test
