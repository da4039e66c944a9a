#include "vulkan/pipelines.hpp"

#include <array>

#include "vulkan/device.hpp"

namespace kiln::vulkan {

Pipelines::Pipelines(const Device& device) : device_(device) {
  const DeviceFunctions& vk = device.vk();
  sampler_ = device.Make(vk.vkCreateSampler, vk.vkDestroySampler,
                         {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO}, "make a sampler");
  std::array<VkSampler, kViewCount> samplers{};
  samplers.fill(sampler_.get());
  constexpr auto kCompute = VK_SHADER_STAGE_COMPUTE_BIT;
  std::array<VkDescriptorSetLayoutBinding, kSampledViewsBinding + 1> bindings{};
  for (uint32_t i = 0; i < kMaxBindings; ++i)
    bindings[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, kCompute};
  bindings[kStorageViewsBinding] = {kStorageViewsBinding, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                    kViewCount, kCompute};
  bindings[kSampledViewsBinding] = {kSampledViewsBinding, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                    kViewCount, kCompute, samplers.data()};
  set_layout_ = device.Make(vk.vkCreateDescriptorSetLayout, vk.vkDestroyDescriptorSetLayout,
                            {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                             .bindingCount = bindings.size(),
                             .pBindings = bindings.data()},
                            "make a descriptor set layout");
  const VkPushConstantRange constants{kCompute, 0, gpu::kMaxArgumentBytes};
  layout_ = device.Make(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
                        {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                         .setLayoutCount = 1,
                         .pSetLayouts = &set_layout(),
                         .pushConstantRangeCount = 1,
                         .pPushConstantRanges = &constants},
                        "make a pipeline layout");
}

VkPipeline Pipelines::For(const Shader& shader, int variant) {
  const std::lock_guard lock(mutex_);
  Owned<VkPipeline>& pipeline = compiled_[{&shader, variant}];
  if (pipeline.get() != VK_NULL_HANDLE) return pipeline.get();

  const DeviceFunctions& vk = device_.vk();
  const auto module = device_.Make(vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                                   {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                    .codeSize = shader.spirv.size_bytes(),
                                    .pCode = shader.spirv.data()},
                                   "load a shader");
  const VkSpecializationMapEntry entry{0, 0, sizeof variant};
  const VkSpecializationInfo constants{1, &entry, sizeof variant, &variant};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main",
                .pSpecializationInfo = &constants},
      .layout = layout()};
  VkPipeline made = VK_NULL_HANDLE;
  Check(vk.vkCreateComputePipelines(device_.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &made),
        "compile a shader");
  pipeline = {device_.handle(), made, vk.vkDestroyPipeline};
  return made;
}

}  // namespace kiln::vulkan
