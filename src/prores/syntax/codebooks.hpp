// The adaptive codes of DC differences, runs and levels (SMPTE RDD 36).
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "prores/syntax/bits.hpp"

namespace kiln::prores {

// A Rice code of at most max_rice_zeros leading zeros, which goes on as an exponential-Golomb code.
struct Codebook {
  int max_rice_zeros;
  int rice_order;
  int golomb_order;

  [[nodiscard]] constexpr int first_golomb_value() const {
    return (max_rice_zeros + 1) << rice_order;
  }
  // What an exponential-Golomb codeword, read as a number, exceeds its value by.
  [[nodiscard]] constexpr int golomb_excess() const {
    return (1 << golomb_order) - first_golomb_value();
  }

  // A codeword that is longer than any legal one takes the reader past its end.
  int Read(BitReader& reader) const {
    constexpr int kMaxZeros = 20;
    const uint64_t window = reader.Peek();
    const int zeros = std::countl_zero(window | uint64_t{1} << (63 - kMaxZeros));
    const bool is_rice = zeros <= max_rice_zeros;
    const int length = is_rice ? zeros + 1 + rice_order : 2 * zeros - max_rice_zeros + golomb_order;
    reader.Skip(zeros < kMaxZeros ? length : reader.left() + 1);
    return static_cast<int>(window >> (64 - length)) +
           (is_rice ? (zeros - 1) * (1 << rice_order) : -golomb_excess());
  }
};

// By the previous run, or the previous magnitude less one, up to 15.
using Codebooks = std::array<Codebook, 16>;

inline constexpr Codebooks kRunCodebooks{{{2, 0, 1},
                                          {2, 0, 1},
                                          {1, 0, 1},
                                          {1, 0, 1},
                                          {0, 0, 1},
                                          {1, 1, 2},
                                          {1, 1, 2},
                                          {1, 1, 2},
                                          {1, 1, 2},
                                          {0, 1, 2},
                                          {0, 1, 2},
                                          {0, 1, 2},
                                          {0, 1, 2},
                                          {0, 1, 2},
                                          {0, 1, 2},
                                          {0, 2, 3}}};
inline constexpr Codebooks kLevelCodebooks{{{2, 0, 2},
                                            {1, 0, 1},
                                            {2, 0, 1},
                                            {0, 0, 1},
                                            {0, 1, 2},
                                            {0, 1, 2},
                                            {0, 1, 2},
                                            {0, 1, 2},
                                            {0, 2, 3},
                                            {0, 2, 3},
                                            {0, 2, 3},
                                            {0, 2, 3},
                                            {0, 2, 3},
                                            {0, 2, 3},
                                            {0, 2, 3},
                                            {0, 2, 3}}};
inline constexpr int kFirstRunContext = 4;
inline constexpr int kFirstLevelContext = 1;

constexpr const Codebook& After(const Codebooks& books, int previous) {
  return books[std::min(previous, 15)];
}

// By the magnitude of the previous difference, up to 3. The first value has a codebook of its own.
inline constexpr Codebooks kDcCodebooks{{{0, 0, 1}, {0, 1, 2}, {1, 2, 3}, {0, 3, 4}, {0, 5, 6}}};
inline constexpr int kFirstDcContext = 4;
inline constexpr int kLastDcContext = 3;  // Also that of the first difference.

// The DC values of a string: one outright, and then differences, turned round after a negative one.
class DcReader {
 public:
  int Read(BitReader& reader) {
    const int folded = kDcCodebooks[context_].Read(reader);
    const int turned = folded >> 1 ^ -(folded & 1);
    int difference = flips_ ? -turned : turned;
    value_ += difference;
    if (context_ == kFirstDcContext) difference = kLastDcContext;
    flips_ = difference < 0;
    context_ = std::min(std::abs(difference), kLastDcContext);
    return value_;
  }

 private:
  int context_ = kFirstDcContext;
  int value_ = 0;
  bool flips_ = false;
};

}  // namespace kiln::prores
