#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <utility>

#include "vulkan/owned.hpp"

namespace kiln::vulkan {

// Every kernel stays within these, which are also within WebGPU's defaults.
inline constexpr uint32_t kMaxBindings = 8;
inline constexpr uint32_t kMaxPushBytes = 128;
// After the buffers come two arrays of image views.
inline constexpr uint32_t kStorageViewsBinding = kMaxBindings;
inline constexpr uint32_t kSampledViewsBinding = kMaxBindings + 1;
inline constexpr uint32_t kViewCount = 3;

// A compute shader, and the value of its specialisation constant 0.
struct Kernel {
  std::span<const uint32_t> spirv;
  int variant = 0;
};

class Device;

// A device's compiled kernels. All have one layout: kMaxBindings storage buffers, images, and push
// constants. Any thread may use it.
class Pipelines {
 public:
  explicit Pipelines(const Device& device);

  [[nodiscard]] const VkDescriptorSetLayout& set_layout() const { return set_layout_.get(); }
  [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }
  // Compiled on first use, and kept.
  VkPipeline For(const Kernel& kernel);

 private:
  const Device& device_;
  Owned<VkSampler> sampler_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  std::mutex mutex_;
  std::map<std::pair<const uint32_t*, int>, Owned<VkPipeline>> compiled_;
};

}  // namespace kiln::vulkan
