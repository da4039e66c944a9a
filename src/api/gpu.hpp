// All that a context needs of a GPU. gpu.cpp has it on Vulkan, and no_gpu.cpp is for builds
// without.
#pragma once

#include <cstdint>
#include <memory>

#include "base/bytes.hpp"
#include "framekiln/framekiln.h"

namespace kiln {

namespace vulkan {
class Device;
}

std::shared_ptr<vulkan::Device> OpenGpu(const kiln_context_options& options);
kiln_gpu_info DescribeGpu(uint32_t index);
const char* NameOf(const vulkan::Device& gpu);

// Memory that the GPU reaches without a copy.
uint8_t* AllocateFor(vulkan::Device& gpu, size_t size);
void RegisterWith(vulkan::Device& gpu, MutableBytes memory);
void ReleaseFrom(vulkan::Device& gpu, const uint8_t* data);
void ForgetRegisteredWith(vulkan::Device& gpu);

}  // namespace kiln
