#include "prores/cpu/concealment.hpp"

#include <cstdlib>

namespace kiln::prores {

void Conceal(SliceSamples slice, int width, int height, Surroundings good, int fallback) {
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      float sum = 0;
      float weights = 0;
      const auto add = [&](int column, int row) {
        const float weight = 1.0F / static_cast<float>(std::abs(column - x + row - y));
        sum += weight * static_cast<float>(slice.Row(row)[column]);
        weights += weight;
      };
      if (good.above) add(x, -1);
      if (good.below) add(x, height);
      if (good.left) add(-1, y);
      if (good.right) add(width, y);
      slice.Row(y)[x] = static_cast<uint16_t>(
          weights > 0 ? static_cast<int>((2 * sum + weights) / (2 * weights)) : fallback);
    }
  }
}

}  // namespace kiln::prores
