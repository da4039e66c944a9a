#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes.hpp"
#include "framekiln/pyrowave.h"
#include "pyrowave/packets/packer.hpp"
#include "pyrowave/packets/parity.hpp"
#include "pyrowave/syntax/headers.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

// Cuts frames into packets, with the framing and the parity that its options ask for.
class Packetiser {
 public:
  Packetiser(const kiln_stream_info& stream, const Simd& simd, size_t packet_size);
  Packetiser(const Packetiser&) = delete;
  Packetiser& operator=(const Packetiser&) = delete;

  void Configure(const kiln_packetiser_options& options);
  // The result lives until the next call.
  kiln_packets Split(Bytes frame);

 private:
  // The bytes of framing on each side of a packet's units.
  struct Margins {
    size_t before = 0;
    size_t after = 0;
  };

  void ListUnits(Bytes frame);
  void ListHeaderAndOmittedBlocks(FrameHeader header);
  uint32_t Pack();
  [[nodiscard]] Margins MarginsOf(uint32_t packet) const;
  void WritePackets();
  void AddParity(uint32_t critical_count);

  Layout layout_;
  uint32_t packet_size_;
  kiln_packetiser_options options_{};
  Packer packer_;
  ParityWriter parity_;

  std::vector<Bytes> critical_units_;
  std::vector<Bytes> detail_units_;
  std::vector<uint8_t> is_sent_;      // For each block of the coarsest level.
  std::vector<uint8_t> added_units_;  // The header, and then the empty blocks.
  std::vector<uint8_t> bytes_;
  std::vector<uint8_t*> unit_starts_;  // Of each packet, in bytes_.
  std::vector<kiln_packet> packets_;
  std::vector<kiln_packet> unspread_;
  std::vector<kiln_packet_kind> kinds_;
};

}  // namespace kiln::pyrowave
