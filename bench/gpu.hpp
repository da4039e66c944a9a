#pragma once

#include <stdexcept>

#include "framekiln/framekiln.hpp"
#include "framekiln/vulkan.h"

namespace kiln::bench {

// A context's Vulkan device, for calls of the benchmark's own.
class Gpu : public kiln_vulkan_device {
 public:
  explicit Gpu(const Context& context);

  template <class Function>
  [[nodiscard]] Function Find(const char* name) const {
    const auto lookup = reinterpret_cast<PFN_vkGetDeviceProcAddr>(
        get_instance_proc_addr(instance, "vkGetDeviceProcAddr"));
    return reinterpret_cast<Function>(lookup(device, name));
  }

  // The median microseconds from submitting no commands until polling sees them done. No frame can
  // take less.
  [[nodiscard]] double TimeEmptySubmission(int repeats) const;

 private:
  Context context_;
};

#define KILN_VK(gpu, name) (gpu).Find<PFN_##name>(#name)

inline void CheckVulkan(VkResult result) {
  if (result != VK_SUCCESS)
    throw std::runtime_error("Vulkan failed with " + std::to_string(result));
}

}  // namespace kiln::bench
