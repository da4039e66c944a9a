#include "gpu.hpp"

#include "../cli/support/timing.hpp"

namespace kiln::bench {

Gpu::Gpu(const Context& context)
    : kiln_vulkan_device(Sized<kiln_vulkan_device>()), context_(context) {
  Check(kiln_vulkan_context_describe(context.get(), this));
}

double Gpu::TimeEmptySubmission(int repeats) const {
  const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                          queue_family};
  VkCommandPool pool = VK_NULL_HANDLE;
  CheckVulkan(KILN_VK(*this, vkCreateCommandPool)(device, &pool_info, nullptr, &pool));
  const VkCommandBufferAllocateInfo commands_info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  nullptr, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                                  1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  CheckVulkan(KILN_VK(*this, vkAllocateCommandBuffers)(device, &commands_info, &commands));
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  CheckVulkan(KILN_VK(*this, vkBeginCommandBuffer)(commands, &begin));
  CheckVulkan(KILN_VK(*this, vkEndCommandBuffer)(commands));
  const VkFenceCreateInfo fence_info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence fence = VK_NULL_HANDLE;
  CheckVulkan(KILN_VK(*this, vkCreateFence)(device, &fence_info, nullptr, &fence));

  const VkSubmitInfo submission{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &commands};
  const auto submit = KILN_VK(*this, vkQueueSubmit);
  const auto poll = KILN_VK(*this, vkGetFenceStatus);
  cli::Series series;
  for (int i = 0; i < repeats; ++i) {
    CheckVulkan(KILN_VK(*this, vkResetFences)(device, 1, &fence));
    const cli::Stopwatch stopwatch;
    CheckVulkan(submit(queue, 1, &submission, fence));
    while (poll(device, fence) == VK_NOT_READY) {
    }
    series.times.push_back(stopwatch.microseconds());
  }
  KILN_VK(*this, vkDestroyFence)(device, fence, nullptr);
  KILN_VK(*this, vkDestroyCommandPool)(device, pool, nullptr);
  return series.Median();
}

}  // namespace kiln::bench
