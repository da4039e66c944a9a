#pragma once

#include <cstdint>
#include <span>

#include "pyrowave/constants.hpp"

namespace kiln::pyrowave {

#define KILN_CONSTANT inline constexpr
#include "pyrowave/gpu/arguments.inc"
#undef KILN_CONSTANT

// The SPIR-V of each file in shaders/.
extern const std::span<const uint32_t> kIndexKernel;
extern const std::span<const uint32_t> kSynthesisKernel;
extern const std::span<const uint32_t> kGatherKernel;
extern const std::span<const uint32_t> kAnalysisKernel;
extern const std::span<const uint32_t> kMeasureKernel;
extern const std::span<const uint32_t> kPlaceKernel;
extern const std::span<const uint32_t> kPackKernel;

}  // namespace kiln::pyrowave
