// Parity packets, which are a Reed-Solomon code over a frame's critical packets.
//
// The critical packets carry no mark of it. Each is known by the unit that it starts with, which
// gives it a column in a group. A parity packet is one row of a Cauchy matrix times its group's
// packets. Every square part of such a matrix can be inverted, so any n rows bring back any n
// packets. docs/pyrowave.md has the format.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "framekiln/pyrowave.h"
#include "pyrowave/packets/galois.hpp"
#include "pyrowave/syntax/block.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

// Rows and columns share the field's 256 elements.
inline constexpr int kParityColumns = 192;
inline constexpr int kParityRows = 64;
// A parity packet passes for a block, which has at most 4095 words.
inline constexpr size_t kMaxProtectedBytes = 4 * 4095 - KILN_PARITY_OVERHEAD;

// A bit for each column of a group.
struct ColumnSet {
  std::array<uint8_t, kParityColumns / 8> bytes{};

  [[nodiscard]] bool Has(int column) const { return (bytes[column / 8] >> column % 8 & 1) != 0; }
  void Add(int column) { bytes[column / 8] |= 1 << column % 8; }
  bool operator==(const ColumnSet&) const = default;
};
static_assert(kHeaderBytes + sizeof(ColumnSet) == KILN_PARITY_OVERHEAD);

struct ParityPlace {
  int group;
  int column;
};

int ParityGroupCount(const Layout& layout);
// Nothing for a packet that parity does not cover. The packet has been walked.
std::optional<ParityPlace> ParityPlaceOf(Bytes packet, const Layout& layout);

inline uint8_t ParityFactor(int row, int column) {
  return GaloisField::Inverse(static_cast<uint8_t>((kParityColumns + row) ^ column));
}

struct ParityPacket {
  int group;
  int row;
  ColumnSet columns;
  Bytes sum;

  // Nothing for any other packet. The packet has been walked.
  static std::optional<ParityPacket> Read(Bytes packet, const Layout& layout);
};

class ParityWriter {
 public:
  ParityWriter(const Simd& simd, const Layout& layout);

  // About `count` parity packets, which the groups share by their sizes. They live until the next
  // call.
  std::span<const kiln_packet> Protect(std::span<const kiln_packet> critical, size_t count);

 private:
  struct Group {
    ColumnSet columns;
    std::array<Bytes, kParityColumns> packets;
    size_t packet_count = 0;
    size_t longest = 0;
    size_t row_count = 0;
  };

  void WriteRow(int group, int row, uint32_t sequence, MutableBytes to) const;

  GaloisField field_;
  const Layout& layout_;
  std::vector<Group> groups_;
  std::vector<kiln_packet> packets_;
  std::vector<uint8_t> bytes_;
};

}  // namespace kiln::pyrowave
