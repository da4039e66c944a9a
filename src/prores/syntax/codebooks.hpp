// The adaptive codes of DC differences, runs and levels (SMPTE RDD 36).
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "prores/syntax/bits.hpp"

namespace kiln::prores {

#define KILN_CONSTANT inline constexpr
#include "prores/syntax/contexts.inc"
#undef KILN_CONSTANT

// Enough for any coefficient in the range of the transform. Decoders refuse longer codewords.
inline constexpr int kMaxAcZeros = 14;
inline constexpr int kMaxDcZeros = 15;

struct Codeword {
  int value;
  int length;
  int zeros;  // That it starts with, up to one more than any may.

  [[nodiscard]] constexpr bool IsWithin(int max_zeros) const {
    return zeros <= max_zeros && length <= 31;
  }
};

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

  // From the top of `window`.
  [[nodiscard]] constexpr Codeword Decode(uint64_t window) const {
    // Too many zeros still end in a one, so that no value is negative.
    constexpr int kLastPlace = 62 - kMaxDcZeros;
    window |= uint64_t{window >> kLastPlace == 0} << kLastPlace;
    const int zeros = std::countl_zero(window);
    const bool is_rice = zeros <= max_rice_zeros;
    const int length = is_rice ? zeros + 1 + rice_order : 2 * zeros - max_rice_zeros + golomb_order;
    return {static_cast<int>(window >> (64 - length)) +
                (is_rice ? (zeros - 1) * (1 << rice_order) : -golomb_excess()),
            length, zeros};
  }

  // A codeword that is longer than any legal one takes the reader past its end.
  int Read(BitReader& reader, int max_zeros = kMaxAcZeros) const {
    const Codeword code = Decode(reader.Peek());
    reader.Skip(code.IsWithin(max_zeros) ? code.length : reader.left() + 1);
    return code.value;
  }

  bool operator==(const Codebook&) const = default;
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

constexpr const Codebook& After(const Codebooks& books, int previous) {
  return books[std::min(previous, 15)];
}

// By the magnitude of the previous difference, up to 3. The first value has a codebook of its own.
inline constexpr Codebooks kDcCodebooks{{{0, 0, 1}, {0, 1, 2}, {1, 2, 3}, {0, 3, 4}, {0, 5, 6}}};

// The DC values of a string: one outright, and then differences, turned round after a negative one.
class DcReader {
 public:
  int Read(BitReader& reader) { return Take(kDcCodebooks[context_].Read(reader, kMaxDcZeros)); }

  // The same for a caller that reads the codeword itself. The signs are too random to branch on.
  [[nodiscard]] int context() const { return context_; }
  int Take(int folded) {
    const int magnitude = (folded + 1) >> 1;
    const int sign = flip_ ^ -(folded & 1);
    value_ += (magnitude ^ sign) - sign;
    const bool is_first = context_ == kFirstDcContext;
    flip_ = is_first ? 0 : sign & -magnitude >> 31;
    context_ = is_first ? kLastDcContext : std::min(magnitude, kLastDcContext);
    return value_;
  }

 private:
  int context_ = kFirstDcContext;
  int value_ = 0;
  int flip_ = 0;  // All ones after a negative difference.
};

}  // namespace kiln::prores
