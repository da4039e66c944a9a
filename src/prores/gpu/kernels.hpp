#pragma once

#include <cstdint>

#include "gpu/arguments.hpp"
#include "prores/syntax/codebooks.hpp"
#include "prores/syntax/slice_grid.hpp"

namespace kiln::prores {

using gpu::PlanesArguments;
using gpu::SourceArguments;
using uint = uint32_t;  // As GLSL names it.

#define KILN_CONSTANT inline constexpr
#include "prores/gpu/arguments.inc"
#undef KILN_CONSTANT

static_assert(kWorkgroupSize == kMaxBlocks && kListLength == kMaxCoefficients);
static_assert(kLevelCodebooks[kLevelContextCount - 1] == kLevelCodebooks.back());

constexpr const Codebook& CodebookOf(int context) {
  if (context >= kDcContexts) return kDcCodebooks[context - kDcContexts];
  return context >= kLevelContexts ? kLevelCodebooks[context - kLevelContexts]
                                   : kRunCodebooks[context - kRunContexts];
}

}  // namespace kiln::prores
