// Vulkan's entry points, in tables that belong to an instance or a device. Nothing is global, so
// the library can share a program with any other loader.
#pragma once

#include <type_traits>
#include <vector>

#include "framekiln/vulkan.h"

namespace kiln::vulkan {

#define KILN_INSTANCE_FUNCTIONS(X)                  \
  X(vkCreateDevice)                                 \
  X(vkDestroyInstance)                              \
  X(vkEnumerateDeviceExtensionProperties)           \
  X(vkEnumeratePhysicalDevices)                     \
  X(vkGetDeviceProcAddr)                            \
  X(vkGetPhysicalDeviceExternalSemaphoreProperties) \
  X(vkGetPhysicalDeviceFeatures)                    \
  X(vkGetPhysicalDeviceImageFormatProperties2)      \
  X(vkGetPhysicalDeviceMemoryProperties)            \
  X(vkGetPhysicalDeviceProperties)                  \
  X(vkGetPhysicalDeviceProperties2)                 \
  X(vkGetPhysicalDeviceQueueFamilyProperties)

#define KILN_DEVICE_FUNCTIONS(X)   \
  X(vkAllocateCommandBuffers)      \
  X(vkAllocateDescriptorSets)      \
  X(vkAllocateMemory)              \
  X(vkBeginCommandBuffer)          \
  X(vkBindBufferMemory)            \
  X(vkBindImageMemory)             \
  X(vkCmdBindDescriptorSets)       \
  X(vkCmdBindPipeline)             \
  X(vkCmdCopyBuffer)               \
  X(vkCmdCopyBufferToImage)        \
  X(vkCmdCopyImageToBuffer)        \
  X(vkCmdDispatch)                 \
  X(vkCmdFillBuffer)               \
  X(vkCmdPipelineBarrier)          \
  X(vkCmdPushConstants)            \
  X(vkCmdResetQueryPool)           \
  X(vkCmdWriteTimestamp)           \
  X(vkCreateBuffer)                \
  X(vkCreateCommandPool)           \
  X(vkCreateComputePipelines)      \
  X(vkCreateDescriptorPool)        \
  X(vkCreateDescriptorSetLayout)   \
  X(vkCreateFence)                 \
  X(vkCreateImage)                 \
  X(vkCreatePipelineLayout)        \
  X(vkCreateQueryPool)             \
  X(vkCreateSampler)               \
  X(vkCreateSemaphore)             \
  X(vkCreateShaderModule)          \
  X(vkDestroyBuffer)               \
  X(vkDestroyCommandPool)          \
  X(vkDestroyDescriptorPool)       \
  X(vkDestroyDescriptorSetLayout)  \
  X(vkDestroyDevice)               \
  X(vkDestroyFence)                \
  X(vkDestroyImage)                \
  X(vkDestroyPipeline)             \
  X(vkDestroyPipelineLayout)       \
  X(vkDestroyQueryPool)            \
  X(vkDestroySampler)              \
  X(vkDestroySemaphore)            \
  X(vkDestroyShaderModule)         \
  X(vkEndCommandBuffer)            \
  X(vkFreeMemory)                  \
  X(vkGetBufferMemoryRequirements) \
  X(vkGetDeviceQueue)              \
  X(vkGetFenceStatus)              \
  X(vkGetImageMemoryRequirements)  \
  X(vkGetQueryPoolResults)         \
  X(vkMapMemory)                   \
  X(vkQueueSubmit)                 \
  X(vkResetCommandPool)            \
  X(vkResetDescriptorPool)         \
  X(vkResetFences)                 \
  X(vkUpdateDescriptorSets)        \
  X(vkWaitForFences)

#define KILN_DECLARE_FUNCTION(name) PFN_##name name = nullptr;

struct InstanceFunctions {
  void Load(PFN_vkGetInstanceProcAddr lookup, VkInstance owner);
  KILN_INSTANCE_FUNCTIONS(KILN_DECLARE_FUNCTION)
};

struct DeviceFunctions {
  void Load(PFN_vkGetDeviceProcAddr lookup, VkDevice owner);
  KILN_DEVICE_FUNCTIONS(KILN_DECLARE_FUNCTION)
};

#undef KILN_DECLARE_FUNCTION

// Opens the system's Vulkan loader, or fails with KILN_ERROR_NO_GPU.
PFN_vkGetInstanceProcAddr SystemLoader();

// Fails with the status that fits the result. `action` completes "Vulkan could not".
void Check(VkResult result, const char* action);

// The items of a call that first counts them and then fills them in. None if it fails.
template <class Item, class Function, class... Arguments>
std::vector<Item> Enumerate(Function function, Arguments... arguments) {
  uint32_t count = 0;
  const auto succeeds = [&](Item* items) {
    if constexpr (std::is_void_v<decltype(function(arguments..., &count, items))>) {
      function(arguments..., &count, items);
      return true;
    } else {
      return function(arguments..., &count, items) >= VK_SUCCESS;
    }
  };
  if (!succeeds(nullptr) || count == 0) return {};
  std::vector<Item> items(count);
  if (!succeeds(items.data())) return {};
  items.resize(count);
  return items;
}

}  // namespace kiln::vulkan
