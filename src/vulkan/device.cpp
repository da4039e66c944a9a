#include "vulkan/device.hpp"

#include <array>

#include "base/error.hpp"
#include "vulkan/host_memory.hpp"

namespace kiln::vulkan {
namespace {

size_t HostImportAlignment(const InstanceFunctions& vk, VkPhysicalDevice gpu) {
  VkPhysicalDeviceExternalMemoryHostPropertiesEXT host{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &host};
  vk.vkGetPhysicalDeviceProperties2(gpu, &properties);
  return host.minImportedHostPointerAlignment;
}

std::span<const char* const> ExtensionNames(const kiln_vulkan_device& callers) {
  RequireArgument(callers.extensions != nullptr || callers.extension_count == 0,
                  "the device's extensions are null");
  return {callers.extensions, callers.extension_count};
}

}  // namespace

Device::Device(std::unique_ptr<Instance> instance, const Gpu& gpu, bool times_stages)
    : instance_(std::move(instance)),
      gpu_(gpu),
      extensions_(instance_->ExtensionsOf(gpu.handle)),
      times_stages_(times_stages),
      device_(nullptr, {&vk_}) {
  Open();
  SetUp();
}

Device::Device(const kiln_vulkan_device& callers, bool times_stages)
    : instance_(std::make_unique<Instance>(callers)),
      gpu_(instance_->Adopt(callers.physical_device, callers.queue_family)),
      extensions_(ExtensionNames(callers)),
      times_stages_(times_stages),
      device_(callers.device, {nullptr}),
      queue_(callers.queue),
      callers_(callers) {
  RequireArgument(callers.device != VK_NULL_HANDLE && callers.queue != VK_NULL_HANDLE,
                  "the device or the queue is null");
  RequireArgument((callers.lock_queue == nullptr) == (callers.unlock_queue == nullptr),
                  "the queue has only half of a lock");
  vk_.Load(instance_->vk().vkGetDeviceProcAddr, callers.device);
  SetUp();
}

Device::~Device() = default;

void Device::Open() {
  const float priority = 1;
  // A game saturates the GPU, and its stream must not wait behind it.
  const VkDeviceQueueGlobalPriorityCreateInfoEXT high{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_GLOBAL_PRIORITY_CREATE_INFO_EXT,
      .globalPriority = VK_QUEUE_GLOBAL_PRIORITY_HIGH_EXT};
  VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .pNext = extensions_.Has(VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME) ? &high : nullptr,
      .queueFamilyIndex = gpu_.queue_family,
      .queueCount = 1,
      .pQueuePriorities = &priority};
  const VkPhysicalDeviceTimelineSemaphoreFeatures timelines{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
      .timelineSemaphore = VK_TRUE};
  VkPhysicalDeviceFeatures available;
  instance_->vk().vkGetPhysicalDeviceFeatures(gpu_.handle, &available);
  const VkPhysicalDeviceFeatures features{.shaderStorageImageWriteWithoutFormat =
                                              available.shaderStorageImageWriteWithoutFormat};
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = extensions_.Has(VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME) ? &timelines : nullptr,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<uint32_t>(extensions_.names().size()),
      .ppEnabledExtensionNames = extensions_.names().data(),
      .pEnabledFeatures = &features};
  VkDevice device = VK_NULL_HANDLE;
  const auto create = [&] {
    return instance_->vk().vkCreateDevice(gpu_.handle, &info, nullptr, &device);
  };
  VkResult result = create();
  // Most systems grant that priority only to privileged programs.
  if (result != VK_SUCCESS && std::exchange(queue.pNext, nullptr) != nullptr) result = create();
  Check(result, "open the GPU");
  vk_.Load(instance_->vk().vkGetDeviceProcAddr, device);
  device_.reset(device);
  vk_.vkGetDeviceQueue(device, gpu_.queue_family, 0, &queue_);
}

void Device::SetUp() {
  times_stages_ = times_stages_ && gpu_.timestamp_bits != 0;
  instance_->vk().vkGetPhysicalDeviceMemoryProperties(gpu_.handle, &memory_);
  if (extensions_.Has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME)) {
    host_import_alignment_ = HostImportAlignment(instance_->vk(), gpu_.handle);
  }
  host_memory_ = std::make_unique<HostMemory>(*this);
  MakeLayouts();
}

uint32_t Device::MemoryTypesWith(VkMemoryPropertyFlags flags) const {
  uint32_t types = 0;
  for (uint32_t i = 0; i < memory_.memoryTypeCount; ++i) {
    if ((memory_.memoryTypes[i].propertyFlags & flags) == flags) types |= 1U << i;
  }
  return types;
}

void Device::MakeLayouts() {
  sampler_ = Make(vk_.vkCreateSampler, vk_.vkDestroySampler,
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
  set_layout_ = Make(vk_.vkCreateDescriptorSetLayout, vk_.vkDestroyDescriptorSetLayout,
                     {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                      .bindingCount = bindings.size(),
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

void Device::Submit(const VkSubmitInfo& info, VkFence fence) {
  const kiln_vulkan_device shared = Describe();
  shared.lock_queue(shared.opaque);
  const VkResult result = vk_.vkQueueSubmit(queue_, 1, &info, fence);
  shared.unlock_queue(shared.opaque);
  Check(result, "submit a frame");
}

kiln_vulkan_device Device::Describe() {
  kiln_vulkan_device described{.queue_family = gpu_.queue_family,
                               .get_instance_proc_addr = instance_->lookup(),
                               .instance = instance_->handle(),
                               .physical_device = gpu_.handle,
                               .device = handle(),
                               .queue = queue_,
                               .extensions = extensions_.names().data(),
                               .extension_count = static_cast<uint32_t>(extensions_.names().size()),
                               .lock_queue = callers_.lock_queue,
                               .unlock_queue = callers_.unlock_queue,
                               .opaque = callers_.opaque};
  if (described.lock_queue == nullptr) {
    described.lock_queue = [](void* mutex) { static_cast<std::mutex*>(mutex)->lock(); };
    described.unlock_queue = [](void* mutex) { static_cast<std::mutex*>(mutex)->unlock(); };
    described.opaque = &queue_mutex_;
  }
  return described;
}

}  // namespace kiln::vulkan
