#pragma once

#include <cstdint>
#include <span>

#include "pyrowave/constants.hpp"

namespace kiln::pyrowave {

#define KILN_CONSTANT inline constexpr
#include "pyrowave/gpu/arguments.inc"
#undef KILN_CONSTANT

// A kernel that reads or writes a picture, either in a buffer or through views of images.
struct PictureKernel {
  std::span<const uint32_t> for_buffer;
  std::span<const uint32_t> for_views;

  [[nodiscard]] std::span<const uint32_t> For(bool views) const {
    return views ? for_views : for_buffer;
  }
};

// The SPIR-V of each file in shaders/.
extern const std::span<const uint32_t> kIndexKernel;
extern const PictureKernel kSynthesisKernel;
extern const PictureKernel kGatherKernel;
extern const PictureKernel kAnalysisKernel;
extern const std::span<const uint32_t> kMeasureKernel;
extern const std::span<const uint32_t> kPlaceKernel;
extern const std::span<const uint32_t> kPackKernel;

}  // namespace kiln::pyrowave
