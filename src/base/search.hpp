#pragma once

#include <algorithm>
#include <compare>

#include "base/function_ref.hpp"
#include "base/math.hpp"

namespace kiln {

// Finds a place in a range by steps that double from a guess, then by halving. probe(i) says
// whether i is less than, greater than or equivalent to the place. Returns the last one probed,
// which is a neighbour of the place or an end of the range if none was equivalent.
inline int SearchFrom(int guess, Range range, FunctionRef<std::weak_ordering(int)> probe) {
  int at = std::clamp(guess, range.begin, range.end - 1);
  for (int step = 1;; step *= 2) {
    const std::weak_ordering order = probe(at);
    if (order < 0) range.begin = at + 1;
    if (order > 0) range.end = at;
    if (order == 0 || range.size() == 0) return at;
    const int middle = range.begin + range.size() / 2;
    at = order < 0 ? std::min(at + step, middle) : std::max(at - step, middle);
  }
}

}  // namespace kiln
