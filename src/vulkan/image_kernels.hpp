#pragma once

#include <cstdint>
#include <span>

namespace kiln::vulkan {

#define KILN_CONSTANT inline constexpr
#include "vulkan/image_arguments.inc"
#undef KILN_CONSTANT

// Their variant is the bits of a channel. The picture's buffer is binding 0.
extern const std::span<const uint32_t> kReadImagesKernel;
extern const std::span<const uint32_t> kWriteImagesKernel;

}  // namespace kiln::vulkan
