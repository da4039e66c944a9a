#include "gpu/arguments.hpp"

#include <algorithm>

namespace kiln::gpu {

ColorArguments LevelsOf(const Conversion& conversion, Range components) {
  ColorArguments color{};
  float* row = color.matrix;
  for (int c = components.begin; c < components.end; ++c, row += 4) {
    row[0] = conversion.levels[c].scale;
    row[3] = conversion.levels[c].offset;
  }
  return color;
}

ColorArguments MatrixOf(const Conversion& conversion, const SampleSpace& ycbcr, PixelFormat rgb) {
  ColorArguments color{.chroma_shift = ShiftX(ycbcr.chroma),
                       .is_sited_left = ycbcr.color.siting == KILN_SITING_LEFT ? 1 : 0,
                       .is_blue_first = rgb.blue_first() ? 1 : 0};
  float* next = color.matrix;
  for (const auto& row : conversion.matrix) next = std::ranges::copy(row, next).out;
  return color;
}

}  // namespace kiln::gpu
