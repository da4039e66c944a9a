#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "framekiln/framekiln.h"

namespace kiln::movie {

// No real time comes near this many ticks, and sums of a few do not overflow.
inline constexpr int64_t kForever = int64_t{1} << 59;

constexpr int64_t Bounded(int64_t time) { return std::clamp(time, -kForever, kForever); }

// Turns a time in ticks of `from` a second into ticks of `to` a second, once `bias` has been added
// to the product. Only the remainder goes through floating point, where it is exact for real
// movies.
inline int64_t RescaleDown(int64_t time, uint64_t from, uint64_t to, double bias = 0) {
  const auto divisor = static_cast<int64_t>(std::min<uint64_t>(from, kForever));
  const int64_t seconds = time / divisor;
  const double whole = static_cast<double>(seconds) * static_cast<double>(to);
  const double rest = (static_cast<double>(time % divisor) * static_cast<double>(to) + bias) /
                      static_cast<double>(divisor);
  return static_cast<int64_t>(std::clamp<double>(whole + std::floor(rest), -kForever, kForever));
}

// The same, to the nearest tick.
inline int64_t Rescale(int64_t time, uint64_t from, uint64_t to) {
  return RescaleDown(time, from, to, static_cast<double>(from) / 2);
}

struct Rate {
  uint32_t numerator;
  uint32_t denominator;

  // Unrelated images are shown at 25 frames a second.
  static constexpr Rate Of(const kiln_stream_info& stream) {
    if (stream.rate_numerator == 0 || stream.rate_denominator == 0) return {25, 1};
    return {stream.rate_numerator, stream.rate_denominator};
  }

  [[nodiscard]] int64_t TicksFor(int64_t frames, uint32_t ticks_per_second) const {
    return Rescale(frames, numerator, uint64_t{denominator} * ticks_per_second);
  }

  bool operator==(const Rate&) const = default;
};

}  // namespace kiln::movie
