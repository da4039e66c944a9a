#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <type_traits>

#include "base/error.hpp"

namespace kiln {

template <std::integral T>
constexpr T DivCeil(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral T>
constexpr T RoundUp(T value, std::type_identity_t<T> multiple) {
  return DivCeil(value, multiple) * multiple;
}

inline bool IsOneOf(uint32_t value, std::initializer_list<uint32_t> values) {
  return std::ranges::find(values, value) != values.end();
}

inline size_t CheckedProduct(uint64_t count, uint64_t size) {
  if (size != 0 && count > std::numeric_limits<ptrdiff_t>::max() / size) {
    Fail(KILN_ERROR_OVER_LIMIT, count, " times ", size, " bytes is more than memory can hold");
  }
  return static_cast<size_t>(count * size);
}

// The integers from begin up to, and without, end.
struct Range {
  int begin = 0;
  int end = 0;

  [[nodiscard]] constexpr int size() const { return end - begin; }
  [[nodiscard]] constexpr bool Contains(int value) const { return value >= begin && value < end; }
  [[nodiscard]] constexpr Range Within(int limit) const {
    return {std::clamp(begin, 0, limit), std::clamp(end, 0, limit)};
  }
  bool operator==(const Range&) const = default;
};

struct Size {
  int width;
  int height;

  bool operator==(const Size&) const = default;
};

// The workgroups of a GPU's dispatch.
struct Grid {
  int x;
  int y = 1;
  int z = 1;
};

// One of `parts` nearly equal pieces of the range from 0 to count. The first is never smaller,
// since its thread starts first.
constexpr Range Share(int count, int part, int parts) {
  return {static_cast<int>(DivCeil(int64_t{count} * part, parts)),
          static_cast<int>(DivCeil(int64_t{count} * (part + 1), parts))};
}

}  // namespace kiln
