#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

#include "gpu/arguments.hpp"
#include "vulkan/owned.hpp"
#include "vulkan/shaders.hpp"

namespace kiln::vulkan {

using gpu::kMaxBindings;
using gpu::kSampledViewsBinding;
using gpu::kStorageViewsBinding;
using gpu::kViewCount;

class Device;

// A device's compiled kernels. All have one layout: kMaxBindings storage buffers, images, and push
// constants. Any thread may use it.
class Pipelines {
 public:
  explicit Pipelines(const Device& device);

  [[nodiscard]] const VkDescriptorSetLayout& set_layout() const { return set_layout_.get(); }
  [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }
  // Compiled on first use, and kept. The variant is its specialisation constant 0.
  VkPipeline For(const Shader& shader, int variant);

 private:
  const Device& device_;
  Owned<VkSampler> sampler_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  std::mutex mutex_;
  std::map<std::pair<const Shader*, int>, Owned<VkPipeline>> compiled_;
};

}  // namespace kiln::vulkan
