#include "vulkan/device.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <hwy/cache_control.h>

#include "base/error.hpp"
#include "vulkan/host_memory.hpp"

namespace kiln::vulkan {
namespace {

std::span<const char* const> ExtensionNames(const kiln_vulkan_device& callers) {
  RequireArgument(callers.extensions != nullptr || callers.extension_count == 0,
                  "the device's extensions are null");
  return {callers.extensions, callers.extension_count};
}

}  // namespace

Device::Device(std::unique_ptr<Instance> instance, const Gpu& gpu,
               const kiln_context_options& options)
    : instance_(std::move(instance)),
      gpu_(gpu),
      extensions_(instance_->ExtensionsOf(gpu.handle)),
      times_stages_(options.time_gpu != 0),
      device_(nullptr, {&vk_}) {
  Open(options.side_queue_count);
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
  RequireArgument(callers.side_queues != nullptr || callers.side_queue_count == 0,
                  "the side queues are null");
  side_queues_.assign(callers.side_queues, callers.side_queues + callers.side_queue_count);
  RequireArgument(std::ranges::count(side_queues_, VkQueue{}) == 0, "a side queue is null");
  vk_.Load(instance_->vk().vkGetDeviceProcAddr, callers.device);
  SetUp();
}

Device::~Device() = default;

void Device::Open(uint32_t side_queue_count) {
  side_queues_.resize(std::min(side_queue_count, gpu_.queue_count - 1));
  const std::vector<float> priorities(1 + side_queues_.size(), 1);
  // A game saturates the GPU, and its stream must not wait behind it.
  const VkDeviceQueueGlobalPriorityCreateInfoEXT high{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_GLOBAL_PRIORITY_CREATE_INFO_EXT,
      .globalPriority = VK_QUEUE_GLOBAL_PRIORITY_HIGH_EXT};
  VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .pNext = extensions_.Has(VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME) ? &high : nullptr,
      .queueFamilyIndex = gpu_.queue_family,
      .queueCount = static_cast<uint32_t>(priorities.size()),
      .pQueuePriorities = priorities.data()};
  const VkPhysicalDeviceTimelineSemaphoreFeatures timelines{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
      .timelineSemaphore = VK_TRUE};
  const VkPhysicalDeviceFeatures features{.shaderStorageImageWriteWithoutFormat =
                                              gpu_.can_write_views};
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
  for (uint32_t i = 0; i < side_queues_.size(); ++i)
    vk_.vkGetDeviceQueue(device, gpu_.queue_family, 1 + i, &side_queues_[i]);
}

void Device::SetUp() {
  times_stages_ = times_stages_ && gpu_.timestamp_bits != 0;
  instance_->vk().vkGetPhysicalDeviceMemoryProperties(gpu_.handle, &memory_);
  VkPhysicalDeviceExternalMemoryHostPropertiesEXT host{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
  VkPhysicalDeviceMaintenance3Properties sizes{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
      .pNext = extensions_.Has(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME) ? &host : nullptr};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &sizes};
  instance_->vk().vkGetPhysicalDeviceProperties2(gpu_.handle, &properties);
  max_allocation_size_ = sizes.maxMemoryAllocationSize;
  host_import_alignment_ = host.minImportedHostPointerAlignment;
  host_memory_ = std::make_unique<HostMemory>(*this);
  pipelines_ = std::make_unique<Pipelines>(*this);
}

uint32_t Device::MemoryTypesWith(VkMemoryPropertyFlags flags) const {
  constexpr VkMemoryPropertyFlags kOrdinary =
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  uint32_t types = 0;
  for (uint32_t i = 0; i < memory_.memoryTypeCount; ++i) {
    const VkMemoryPropertyFlags has = memory_.memoryTypes[i].propertyFlags;
    if ((has & flags) == flags && (has & ~kOrdinary) == 0) types |= 1U << i;
  }
  return types;
}

void Device::CheckWorkgroupCount(int count) const {
  if (std::cmp_greater(count, limits().maxComputeWorkGroupCount[0])) {
    Fail(KILN_ERROR_OVER_LIMIT, "the picture needs ", count,
         " workgroups, and this GPU's limit is ", limits().maxComputeWorkGroupCount[0]);
  }
}

int Device::WorkgroupSizeUpTo(int wanted) const {
  return static_cast<int>(
      std::min({static_cast<uint32_t>(wanted), limits().maxComputeWorkGroupInvocations,
                limits().maxComputeWorkGroupSize[0]}));
}

VkResult Device::NoteLoss(VkResult result) {
  if (result == VK_ERROR_DEVICE_LOST) is_lost_ = true;
  return result;
}

void Device::FailIfLost(const char* action) const {
  if (is_lost_) Check(VK_ERROR_DEVICE_LOST, action);
}

void Device::Submit(const VkSubmitInfo& info, VkFence fence, bool is_independent) {
  VkQueue queue = is_independent && !side_queues_.empty()
                      ? side_queues_[side_submissions_++ % side_queues_.size()]
                      : queue_;
  const kiln_vulkan_device shared = Describe();
  shared.lock_queue(shared.opaque);
  const VkResult result = vk_.vkQueueSubmit(queue, 1, &info, fence);
  shared.unlock_queue(shared.opaque);
  Check(NoteLoss(result), "submit a frame");
}

void Device::Wait(VkFence fence) {
  // Being woken takes longer than most frames do. A software device needs the core itself.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
  while (!gpu_.is_software() && NoteLoss(vk_.vkGetFenceStatus(handle(), fence)) == VK_NOT_READY &&
         std::chrono::steady_clock::now() < deadline) {
    hwy::Pause();
  }
  Check(NoteLoss(vk_.vkWaitForFences(handle(), 1, &fence, VK_TRUE, UINT64_MAX)), "finish a frame");
  FailIfLost("finish a frame");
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
                               .opaque = callers_.opaque,
                               .side_queue_count = static_cast<uint32_t>(side_queues_.size()),
                               .side_queues = side_queues_.data()};
  if (described.lock_queue == nullptr) {
    described.lock_queue = [](void* mutex) { static_cast<std::mutex*>(mutex)->lock(); };
    described.unlock_queue = [](void* mutex) { static_cast<std::mutex*>(mutex)->unlock(); };
    described.opaque = &queue_mutex_;
  }
  return described;
}

}  // namespace kiln::vulkan
