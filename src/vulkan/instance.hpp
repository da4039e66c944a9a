#pragma once

#include <cstdint>
#include <vector>

#include "vulkan/functions.hpp"

namespace kiln::vulkan {

// Every kernel stays within these, which are also within WebGPU's defaults.
inline constexpr uint32_t kMaxBindings = 8;
inline constexpr uint32_t kMaxPushBytes = 128;

// A physical device that can run the kernels.
struct Gpu {
  uint32_t id;
  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties;
  uint32_t queue_family;
  uint32_t timestamp_bits;

  [[nodiscard]] bool is_software() const {
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  }
};

class Instance {
 public:
  Instance();
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  [[nodiscard]] const InstanceFunctions& vk() const { return vk_; }

  // Their ids count from 1.
  [[nodiscard]] std::vector<Gpu> Gpus() const;
  // With an id of 0, the one likely to be fastest.
  [[nodiscard]] Gpu Choose(uint32_t id) const;

 private:
  VkInstance handle_ = VK_NULL_HANDLE;
  InstanceFunctions vk_;
};

}  // namespace kiln::vulkan
