// Alpha, which is lossless: pairs of a difference and a run, in raster order across a slice.
#pragma once

#include <cstdint>
#include <span>

#include "prores/syntax/bits.hpp"

namespace kiln::prores {

struct AlphaPair {
  int difference;
  int run;
  bool is_short;  // A long difference may wrap round, and a short one must not.
};

constexpr int ShortAlphaBits(int depth) { return depth == 16 ? 6 : 3; }

// Past the end of the string, where some encoders leave it, a run reads as 1.
inline AlphaPair ReadAlphaPair(BitReader& reader, int depth) {
  uint64_t window = reader.PeekInside();
  const auto take = [&](int count) {
    const auto bits = static_cast<int>(window >> (64 - count));
    window <<= count;
    reader.Skip(count);
    return bits;
  };
  AlphaPair pair{.run = 1, .is_short = window >> 63 == 0};
  const int code = take(pair.is_short ? ShortAlphaBits(depth) + 2 : depth + 1);
  const int magnitude = (code >> 1) + 1;
  pair.difference = code - (1 << depth);
  if (pair.is_short) pair.difference = (code & 1) != 0 ? -magnitude : magnitude;
  if (window >> 63 != 0) {
    take(1);
  } else {
    pair.run += take(window >> 59 != 0 ? 5 : 16);
  }
  return pair;
}

// Fills `values` with codes of to_depth bits, by dropping or repeating bits. False if the string
// ends too soon.
bool ReadAlpha(Bytes string, int depth, int to_depth, std::span<uint16_t> values);

constexpr size_t MaxAlphaBytes(size_t values, int depth) { return (values * (depth + 2) + 7) / 8; }

// Returns the end. May overwrite kStringPadding bytes after it.
uint8_t* WriteAlpha(std::span<const uint16_t> values, int depth, uint8_t* to);

}  // namespace kiln::prores
