#include "vulkan/device.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "vulkan/host_memory.hpp"

namespace kiln::vulkan {
namespace {

constexpr const char* kHostImportExtension = VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME;

size_t HostImportAlignment(const InstanceFunctions& vk, VkPhysicalDevice gpu) {
  const auto extensions =
      Enumerate<VkExtensionProperties>(vk.vkEnumerateDeviceExtensionProperties, gpu, nullptr);
  if (std::ranges::none_of(extensions, [](const VkExtensionProperties& extension) {
        return std::string_view(extension.extensionName) == kHostImportExtension;
      })) {
    return 0;
  }
  VkPhysicalDeviceExternalMemoryHostPropertiesEXT host{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &host};
  vk.vkGetPhysicalDeviceProperties2(gpu, &properties);
  return host.minImportedHostPointerAlignment;
}

}  // namespace

Device::Device(std::unique_ptr<Instance> instance, const Gpu& gpu, bool times_stages)
    : instance_(std::move(instance)),
      gpu_(gpu),
      times_stages_(times_stages && gpu.timestamp_bits != 0),
      host_import_alignment_(HostImportAlignment(instance_->vk(), gpu.handle)),
      host_memory_(std::make_unique<HostMemory>(*this)) {
  instance_->vk().vkGetPhysicalDeviceMemoryProperties(gpu_.handle, &memory_);
  Open();
  MakeLayouts();
}

Device::~Device() = default;

void Device::Open() {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = gpu_.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = host_import_alignment_ != 0 ? 1U : 0U,
                                .ppEnabledExtensionNames = &kHostImportExtension};
  VkDevice device = VK_NULL_HANDLE;
  Check(instance_->vk().vkCreateDevice(gpu_.handle, &info, nullptr, &device), "open the GPU");
  vk_.Load(instance_->vk().vkGetDeviceProcAddr, device);
  device_.reset(device);
  vk_.vkGetDeviceQueue(device, gpu_.queue_family, 0, &queue_);
}

void Device::MakeLayouts() {
  std::array<VkDescriptorSetLayoutBinding, kMaxBindings> bindings{};
  for (uint32_t i = 0; i < kMaxBindings; ++i) {
    bindings[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  }
  set_layout_ = Make(vk_.vkCreateDescriptorSetLayout, vk_.vkDestroyDescriptorSetLayout,
                     {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                      .bindingCount = kMaxBindings,
                      .pBindings = bindings.data()},
                     "make a descriptor set layout");
  const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, kMaxPushBytes};
  pipeline_layout_ = Make(vk_.vkCreatePipelineLayout, vk_.vkDestroyPipelineLayout,
                          {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                           .setLayoutCount = 1,
                           .pSetLayouts = &set_layout(),
                           .pushConstantRangeCount = 1,
                           .pPushConstantRanges = &constants},
                          "make a pipeline layout");
}

VkPipeline Device::Pipeline(const Kernel& kernel) {
  const std::lock_guard lock(pipelines_mutex_);
  Owned<VkPipeline>& pipeline = pipelines_[{kernel.spirv.data(), kernel.variant}];
  if (pipeline.get() != VK_NULL_HANDLE) return pipeline.get();

  const auto module = Make(vk_.vkCreateShaderModule, vk_.vkDestroyShaderModule,
                           {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                            .codeSize = kernel.spirv.size_bytes(),
                            .pCode = kernel.spirv.data()},
                           "load a shader");
  const VkSpecializationMapEntry entry{0, 0, sizeof kernel.variant};
  const VkSpecializationInfo variant{1, &entry, sizeof kernel.variant, &kernel.variant};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main",
                .pSpecializationInfo = &variant},
      .layout = pipeline_layout()};
  VkPipeline made = VK_NULL_HANDLE;
  Check(vk_.vkCreateComputePipelines(handle(), VK_NULL_HANDLE, 1, &info, nullptr, &made),
        "compile a shader");
  pipeline = {handle(), made, vk_.vkDestroyPipeline};
  return made;
}

void Device::Submit(VkCommandBuffer commands, VkFence fence) {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  const std::lock_guard lock(queue_mutex_);
  Check(vk_.vkQueueSubmit(queue_, 1, &info, fence), "submit a frame");
}

}  // namespace kiln::vulkan
