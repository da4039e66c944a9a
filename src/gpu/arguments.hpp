// Describes pictures and colour to kernels.
#pragma once

#include "picture/color.hpp"

namespace kiln::gpu {

#define KILN_CONSTANT inline constexpr
#include "gpu/arguments.inc"
#undef KILN_CONSTANT

// For a conversion that keeps the components apart.
ColorArguments LevelsOf(const Conversion& conversion, Range components);
// For one that may mix them. `ycbcr` is its side whose chroma may be subsampled.
ColorArguments MatrixOf(const Conversion& conversion, const SampleSpace& ycbcr, PixelFormat rgb);

}  // namespace kiln::gpu
