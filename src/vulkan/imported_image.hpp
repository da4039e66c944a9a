#pragma once

#include "vulkan/handles.hpp"

namespace kiln::vulkan {

// An image over another API's, or another process's.
class ImportedImage {
 public:
  ImportedImage(const Device& device, const kiln_vulkan_handle& handle, const HandleKind& kind);

  [[nodiscard]] kiln_vulkan_image Describe() const;

 private:
  void CheckSupport(const VkImageCreateInfo& info, const void* view_formats) const;
  void MakeImage();
  void ImportMemory();

  const Device& device_;
  const kiln_vulkan_handle handle_;
  const HandleKind& kind_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkImage> image_;
};

}  // namespace kiln::vulkan
