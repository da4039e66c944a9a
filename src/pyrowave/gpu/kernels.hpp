#pragma once

#include "gpu/plan.hpp"
#include "pyrowave/constants.hpp"

namespace kiln::pyrowave {

using gpu::ColorArguments;

#define KILN_CONSTANT inline constexpr
#include "pyrowave/gpu/arguments.inc"
#undef KILN_CONSTANT

inline constexpr const char* kIndexShader = "pyrowave/index";
inline constexpr const char* kSynthesisShader = "pyrowave/synthesis";
inline constexpr const char* kGatherShader = "pyrowave/gather";
inline constexpr const char* kAnalysisShader = "pyrowave/analysis";
inline constexpr const char* kMeasureShader = "pyrowave/measure";
inline constexpr const char* kPlaceShader = "pyrowave/place";
inline constexpr const char* kPackShader = "pyrowave/pack";

}  // namespace kiln::pyrowave
