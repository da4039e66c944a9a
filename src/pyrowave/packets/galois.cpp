// Multiplying by a constant is linear, so a byte's product is the sum of the products of its two
// nibbles. Each of those comes from a table of 16 bytes, which one shuffle looks up for a whole
// vector.

#include "pyrowave/packets/galois.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pyrowave/packets/galois.cpp"
#include <hwy/foreach_target.h>

#include "base/simd-inl.hpp"

#ifndef KILN_GALOIS_TABLES
#define KILN_GALOIS_TABLES
namespace kiln::pyrowave {
namespace {

constexpr uint32_t kModulus = 0x11D;

constexpr uint8_t LongProduct(uint32_t a, uint32_t b) {
  uint32_t product = 0;
  for (; b != 0; b >>= 1) {
    if ((b & 1) != 0) product ^= a;
    a = a << 1 ^ (a >= 0x80 ? kModulus : 0);
  }
  return static_cast<uint8_t>(product);
}

struct alignas(16) NibbleProducts {
  uint8_t low[16];
  uint8_t high[16];
};

constexpr auto kProducts = [] {
  std::array<NibbleProducts, 256> products{};
  for (uint32_t factor = 0; factor < products.size(); ++factor) {
    for (uint32_t nibble = 0; nibble < 16; ++nibble) {
      products[factor].low[nibble] = LongProduct(factor, nibble);
      products[factor].high[nibble] = LongProduct(factor, nibble << 4);
    }
  }
  return products;
}();

// The powers of x run through every byte but zero, and x^255 is 1.
constexpr auto kInverses = [] {
  std::array<uint8_t, 256> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = LongProduct(powers[i - 1], 2);
  std::array<uint8_t, 256> inverses{};
  for (size_t i = 0; i < powers.size(); ++i) inverses[powers[i]] = powers[255 - i];
  return inverses;
}();

}  // namespace
}  // namespace kiln::pyrowave
#endif

HWY_BEFORE_NAMESPACE();
namespace kiln::pyrowave::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

void AddMultipleOfBytes(uint8_t factor, const uint8_t* from, size_t size, uint8_t* to) {
  const U8 low = LoadDup128(kU8, kProducts[factor].low);
  const U8 high = LoadDup128(kU8, kProducts[factor].high);
  size_t at = 0;
  for (; at + kVectorBytes <= size; at += kVectorBytes) {
    const U8 bytes = LoadU(kU8, from + at);
    const U8 product = Xor(TableLookupBytes(low, And(bytes, Set(kU8, 15))),
                           TableLookupBytes(high, ShiftRight<4>(bytes)));
    StoreU(Xor(LoadU(kU8, to + at), product), kU8, to + at);
  }
  for (; at < size; ++at) to[at] ^= GaloisField::Product(factor, from[at]);
}

}  // namespace kiln::pyrowave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::pyrowave {

HWY_EXPORT(AddMultipleOfBytes);

GaloisField::GaloisField(const Simd& simd)
    : add_multiple_(KILN_DISPATCH(simd, AddMultipleOfBytes)) {}

uint8_t GaloisField::Product(uint8_t a, uint8_t b) {
  return kProducts[a].low[b & 15] ^ kProducts[a].high[b >> 4];
}

uint8_t GaloisField::Inverse(uint8_t value) { return kInverses[value]; }

}  // namespace kiln::pyrowave
#endif
