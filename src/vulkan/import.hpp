#pragma once

#include "vulkan/device.hpp"

namespace kiln::vulkan {

// An image or a semaphore over another API's, or another process's.
class Import : public kiln_vulkan_imported {
 public:
  Import(const Device& device, const kiln_vulkan_handle& handle);

 private:
  struct Kind;

  void CheckImageFormat(const kiln_vulkan_handle& handle, const Kind& kind,
                        const VkImageCreateInfo& info) const;
  void MakeImage(const kiln_vulkan_handle& handle, const Kind& kind);
  void ImportMemory(const kiln_vulkan_handle& handle, const Kind& kind);
  void MakeSemaphore(const kiln_vulkan_handle& handle, const Kind& kind);
  void ImportPayload(const kiln_vulkan_handle& handle, const Kind& kind);

  const Device& device_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkImage> image_;
  Owned<VkSemaphore> semaphore_;
};

}  // namespace kiln::vulkan
