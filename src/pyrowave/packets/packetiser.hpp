#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes.hpp"
#include "framekiln/pyrowave.h"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

// Puts a frame's header and blocks into packets, each into the first that has room.
class Packetiser {
 public:
  Packetiser(const kiln_stream_info& stream, size_t packet_size);

  // The result lives until the next call.
  kiln_packets Split(Bytes frame);

 private:
  struct Unit {
    Bytes bytes;
    bool is_critical;
    uint32_t packet;
  };

  void ListUnits(Bytes frame);
  uint32_t TakeRoom(size_t size);

  Layout layout_;
  size_t packet_size_;
  std::vector<Unit> units_;
  // A binary tree of the most room in any packet below each node. Its leaves are the packets.
  std::vector<uint32_t> room_;
  std::vector<kiln_packet> packets_;
  std::vector<uint8_t> bytes_;
};

}  // namespace kiln::pyrowave
