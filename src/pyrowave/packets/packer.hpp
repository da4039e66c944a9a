#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes.hpp"

namespace kiln::pyrowave {

// Decides which packet each header or block goes in.
//
// Units join the current packet while they fit, so that neighbours in the frame are copied in one
// piece. One that does not fit goes to the fullest packet that has room for it, and to a new one
// only if none has. Blocks shrink towards a frame's end, so the later ones fill the gaps that the
// earlier ones left. Packets wait in a list for each number of free words, and two levels of bits
// say which lists are in use, so the search takes constant time.
class Packer {
 public:
  // Units that lie together both in the frame and in a packet.
  struct Run {
    Bytes bytes;
    uint32_t packet;
    uint32_t offset;  // Within the packet.
  };

  explicit Packer(size_t usual_unit_count);

  void Restart();
  // Later units go only into packets that are opened from now on.
  void CloseAll();
  // Packets that this opens hold `capacity` bytes, or one unit that is larger.
  void Add(std::span<const Bytes> units, uint32_t capacity);

  [[nodiscard]] std::span<const Run> runs() const { return runs_; }
  [[nodiscard]] uint32_t packet_count() const { return static_cast<uint32_t>(packets_.size()); }
  [[nodiscard]] uint32_t SizeOf(uint32_t packet) const { return packets_[packet].size; }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  // No unit has more words, so packets with more room share the last list.
  static constexpr uint32_t kMaxWords = 4095;

  struct Packet {
    uint32_t size;
    uint32_t capacity;
    uint32_t next_in_list;
  };

  uint32_t TakePacket(size_t size, uint32_t capacity);
  [[nodiscard]] uint32_t FirstListFrom(uint32_t words) const;
  void Shelve(uint32_t packet);

  std::vector<Run> runs_;
  std::vector<Packet> packets_;
  std::array<uint32_t, kMaxWords + 1> list_heads_{};
  std::array<uint64_t, 64> used_lists_{};
  uint64_t used_words_ = 0;  // Of used_lists_.
};

}  // namespace kiln::pyrowave
