#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

namespace kiln {

static_assert(std::endian::native == std::endian::little, "big-endian hosts are not supported");

using Bytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;

template <class T>
T LoadLittle(const uint8_t* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class T>
void StoreLittle(uint8_t* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

constexpr uint32_t BitField(uint32_t word, int first, int count) {
  return (word >> first) & ((1U << count) - 1);
}

}  // namespace kiln
