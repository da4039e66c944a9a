#include "pyrowave/packets/packer.hpp"

#include <algorithm>
#include <bit>

namespace kiln::pyrowave {

Packer::Packer(size_t usual_unit_count) {
  runs_.reserve(usual_unit_count);
  packets_.reserve(usual_unit_count);
}

void Packer::Restart() {
  runs_.clear();
  packets_.clear();
  CloseAll();
}

void Packer::CloseAll() {
  used_lists_.fill(0);
  used_words_ = 0;
}

void Packer::Add(std::span<const Bytes> units, uint32_t capacity) {
  for (auto unit = units.begin(); unit != units.end();) {
    const uint32_t index = TakePacket(unit->size(), capacity);
    Packet& packet = packets_[index];
    const size_t room = packet.capacity - packet.size;
    const uint8_t* start = unit->data();
    size_t size = 0;
    for (; unit != units.end() && unit->data() == start + size && size + unit->size() <= room;
         ++unit)
      size += unit->size();
    runs_.push_back({{start, size}, index, packet.size});
    packet.size += static_cast<uint32_t>(size);
    Shelve(index);
  }
}

// Takes the fullest packet with room for `size` bytes out of its list, or opens one.
uint32_t Packer::TakePacket(size_t size, uint32_t capacity) {
  const uint32_t list = FirstListFrom(static_cast<uint32_t>(size / 4));
  if (list == kNone) {
    packets_.push_back({0, std::max(capacity, static_cast<uint32_t>(size)), kNone});
    return packet_count() - 1;
  }
  const uint32_t packet = list_heads_[list];
  list_heads_[list] = packets_[packet].next_in_list;
  used_lists_[list / 64] ^= uint64_t{list_heads_[list] == kNone} << list % 64;
  used_words_ ^= uint64_t{used_lists_[list / 64] == 0} << list / 64;
  return packet;
}

uint32_t Packer::FirstListFrom(uint32_t words) const {
  if (const uint64_t in_word = used_lists_[words / 64] >> words % 64; in_word != 0)
    return words + std::countr_zero(in_word);
  const uint64_t later_words = used_words_ & ~uint64_t{1} << words / 64;
  if (later_words == 0) return kNone;
  const int word = std::countr_zero(later_words);
  return 64 * word + std::countr_zero(used_lists_[word]);
}

void Packer::Shelve(uint32_t packet) {
  const uint32_t list =
      std::min((packets_[packet].capacity - packets_[packet].size) / 4, kMaxWords);
  const uint64_t bit = uint64_t{1} << list % 64;
  packets_[packet].next_in_list = (used_lists_[list / 64] & bit) != 0 ? list_heads_[list] : kNone;
  list_heads_[list] = packet;
  used_lists_[list / 64] |= bit;
  used_words_ |= uint64_t{1} << list / 64;
}

}  // namespace kiln::pyrowave
