// Bits, from the most significant end of each byte.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/bytes.hpp"

namespace kiln::prores {

// The bytes after a string that readers may load, and that writers may overwrite.
inline constexpr size_t kStringPadding = 32;

class BitReader {
 public:
  // The string is followed by kStringPadding bytes of anything.
  explicit BitReader(Bytes string)
      : data_(string.data()), end_(static_cast<int>(8 * string.size())) {}

  [[nodiscard]] int position() const { return position_; }
  // Negative once more has been read than there is. Readers must stop then.
  [[nodiscard]] int left() const { return end_ - position_; }

  // At least 57 bits, at the top. They run on past the string's end.
  [[nodiscard]] uint64_t Peek() const {
    return LoadBig<uint64_t>(data_ + (position_ >> 3)) << (position_ & 7);
  }
  // The same, with zeros past the end.
  [[nodiscard]] uint64_t PeekInside() const {
    return left() >= 64 ? Peek() : Peek() & ~(~uint64_t{0} >> std::max(left(), 0));
  }
  void Skip(int count) { position_ += count; }

  [[nodiscard]] bool RestIsZero() const {
    for (BitReader rest = *this; rest.left() > 0; rest.Skip(56)) {
      if (rest.PeekInside() != 0) return false;
    }
    return true;
  }

 private:
  const uint8_t* data_;
  int end_;
  int position_ = 0;
};

class BitWriter {
 public:
  explicit BitWriter(uint8_t* to) : next_(to) {}

  // Up to 56 bits.
  void Write(uint64_t bits, uint64_t count) {
    pending_ = pending_ << count | bits;
    pending_count_ += count;
    StoreBig(next_, pending_ << ((0 - pending_count_) % 64));
    next_ += pending_count_ / 8;
    pending_count_ %= 8;
  }

  // The last byte is filled with zeros.
  [[nodiscard]] uint8_t* end() const { return next_ + (pending_count_ != 0 ? 1 : 0); }

 private:
  uint8_t* next_;
  uint64_t pending_ = 0;
  uint64_t pending_count_ = 0;
};

}  // namespace kiln::prores
