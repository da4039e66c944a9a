#include "api/gpu.hpp"

#include <cstring>

#include "base/error.hpp"
#include "codec/codec.hpp"
#include "vulkan/host_memory.hpp"

namespace kiln {

static_assert(kFramesInFlight == KILN_VULKAN_FRAMES_IN_FLIGHT);

std::shared_ptr<vulkan::Device> OpenGpu(const kiln_context_options& options) {
  auto instance = std::make_unique<vulkan::Instance>();
  const vulkan::Gpu gpu = instance->Choose(options.gpu_id);
  if (gpu.is_software() && options.backend == KILN_BACKEND_AUTO) {
    Fail(KILN_ERROR_NO_GPU, gpu.properties.deviceName, " is a software device");
  }
  return std::make_shared<vulkan::Device>(std::move(instance), gpu, options);
}

kiln_gpu_info DescribeGpu(uint32_t index) {
  const vulkan::Gpu gpu = vulkan::Instance().Choose(std::min(index, UINT32_MAX - 1) + 1);
  kiln_gpu_info described{.id = gpu.id, .is_software = gpu.is_software() ? 1U : 0U};
  std::memcpy(described.name, gpu.properties.deviceName, sizeof described.name);
  return described;
}

const char* NameOf(const vulkan::Device& gpu) { return gpu.gpu().properties.deviceName; }

uint8_t* AllocateFor(vulkan::Device& gpu, size_t size) { return gpu.host_memory().Allocate(size); }
void RegisterWith(vulkan::Device& gpu, MutableBytes memory) { gpu.host_memory().Register(memory); }
void ReleaseFrom(vulkan::Device& gpu, const uint8_t* data) { gpu.host_memory().Release(data); }
void ForgetRegisteredWith(vulkan::Device& gpu) { gpu.host_memory().ForgetRegistered(); }

}  // namespace kiln
