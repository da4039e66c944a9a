#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vulkan/extensions.hpp"

namespace kiln::vulkan {

// A physical device that can run the kernels.
struct Gpu {
  uint32_t id;
  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties;
  uint32_t queue_family;
  uint32_t queue_count;
  uint32_t timestamp_bits;
  VkBool32 can_write_views;  // Whatever their format.

  [[nodiscard]] bool is_software() const {
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  }
};

class Instance {
 public:
  Instance();
  // The caller's, which stays theirs.
  explicit Instance(const kiln_vulkan_device& callers);
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  [[nodiscard]] const InstanceFunctions& vk() const { return vk_; }

  [[nodiscard]] VkInstance handle() const { return handle_; }
  [[nodiscard]] PFN_vkGetInstanceProcAddr lookup() const { return lookup_; }

  // Their ids count from 1.
  [[nodiscard]] std::vector<Gpu> Gpus() const;
  // With an id of 0, the one likely to be fastest.
  [[nodiscard]] Gpu Choose(uint32_t id) const;
  // Fails if it is unfit. Without a family, it gets its best.
  [[nodiscard]] Gpu Adopt(VkPhysicalDevice handle, std::optional<uint32_t> queue_family) const;
  [[nodiscard]] Extensions ExtensionsOf(VkPhysicalDevice gpu) const;

 private:
  [[nodiscard]] std::optional<Gpu> Describe(VkPhysicalDevice handle,
                                            std::optional<uint32_t> queue_family) const;

  bool is_own_ = false;
  PFN_vkGetInstanceProcAddr lookup_;
  VkInstance handle_ = VK_NULL_HANDLE;
  InstanceFunctions vk_;
};

}  // namespace kiln::vulkan
