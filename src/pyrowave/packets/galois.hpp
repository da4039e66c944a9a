#pragma once

#include <cstddef>
#include <cstdint>

#include "base/bytes.hpp"
#include "base/simd.hpp"

namespace kiln::pyrowave {

// Arithmetic on bytes in GF(256), modulo x^8 + x^4 + x^3 + x^2 + 1. Adding is exclusive or.
class GaloisField {
 public:
  explicit GaloisField(const Simd& simd);

  static uint8_t Product(uint8_t a, uint8_t b);
  // Of anything but zero.
  static uint8_t Inverse(uint8_t value);

  // Adds factor times each byte of `from` to the bytes that start at `to`.
  void AddMultiple(uint8_t factor, Bytes from, uint8_t* to) const {
    add_multiple_(factor, from.data(), from.size(), to);
  }

 private:
  void (*add_multiple_)(uint8_t factor, const uint8_t* from, size_t size, uint8_t* to);
};

}  // namespace kiln::pyrowave
