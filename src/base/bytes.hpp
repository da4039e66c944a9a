#pragma once

#include <bit>
#include <concepts>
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

template <std::unsigned_integral T>
constexpr T ReverseBytes(T value) {
  return static_cast<T>(__builtin_bswap64(value) >> (64 - 8 * sizeof(T)));
}

template <std::unsigned_integral T>
T LoadBig(const uint8_t* from) {
  return ReverseBytes(LoadLittle<T>(from));
}

template <std::unsigned_integral T>
void StoreBig(uint8_t* to, T value) {
  StoreLittle(to, ReverseBytes(value));
}

constexpr uint32_t BitField(uint32_t word, int first, int count) {
  return (word >> first) & ((1U << count) - 1);
}

}  // namespace kiln
