#pragma once

#include <array>

#include "base/simd.hpp"
#include "picture/color.hpp"
#include "pyrowave/syntax/frame_index.hpp"

namespace kiln::pyrowave {

std::array<double, kColorComponents> MeasureWeightedError(const Layout& layout,
                                                          const PictureView& source,
                                                          const Conversion& conversion,
                                                          FrameIndex& frame, const Simd& simd);

}  // namespace kiln::pyrowave
