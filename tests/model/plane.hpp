#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace kiln::model {

struct Plane {
  Plane() = default;
  Plane(int columns, int rows, double value = 0)
      : width(columns), height(rows), values(static_cast<size_t>(columns) * rows, value) {}

  double& operator()(int x, int y) { return values[static_cast<size_t>(y) * width + x]; }
  double operator()(int x, int y) const { return values[static_cast<size_t>(y) * width + x]; }
  // Edges repeat.
  [[nodiscard]] double Nearest(int x, int y) const {
    return (*this)(std::clamp(x, 0, width - 1), std::clamp(y, 0, height - 1));
  }

  int width = 0;
  int height = 0;
  std::vector<double> values;
};

using Planes = std::array<Plane, 3>;

template <class ValueAt>
Plane MakePlane(int width, int height, ValueAt value_at) {
  Plane plane(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) plane(x, y) = value_at(x, y);
  }
  return plane;
}

}  // namespace kiln::model
