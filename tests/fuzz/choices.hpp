#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "support/guarded.hpp"

namespace kiln::test {

// Takes choices from the end of an input, which leaves its start to be a frame. Once the input is
// used up, each choice is the first one.
class Choices {
 public:
  explicit Choices(std::span<const uint8_t> input) : rest_(input) {}

  [[nodiscard]] std::span<const uint8_t> rest() const { return rest_; }

  uint32_t Below(uint64_t count) {
    uint64_t number = 0;
    for (uint64_t range = 1; range < count && !rest_.empty(); range <<= 8) {
      number += range * rest_.back();
      rest_ = rest_.first(rest_.size() - 1);
    }
    return static_cast<uint32_t>(number % count);
  }
  bool Flag() { return Below(2) != 0; }
  // From 0 to `most`, with every number of digits as likely.
  uint32_t UpTo(size_t most) {
    const uint64_t limit = uint64_t{1} << Below(std::bit_width(most) + 1);
    return Below(std::min<uint64_t>(limit, most) + 1);
  }
  template <class T>
  T Among(std::initializer_list<T> values) {
    return values.begin()[Below(values.size())];
  }

  // These take the same number of bytes on every machine.
  const Context& AnyContext();
  kiln_pixel_format AnyFormat();
  kiln_rectangle AnyCrop(uint32_t width, uint32_t height);
  GuardedBytes::Edge AnyEdge() {
    return Among({GuardedBytes::Edge::kEnd, GuardedBytes::Edge::kStart});
  }
  GuardedPicture AnyPlacement(const kiln_picture& shape);

 private:
  std::span<const uint8_t> rest_;
};

}  // namespace kiln::test
