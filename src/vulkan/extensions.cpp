#include "vulkan/extensions.hpp"

#include <algorithm>

namespace kiln::vulkan {
namespace {

// Some are spelled out because their headers need a platform's own.
constexpr const char* kUseful[] = {
    VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
    VK_EXT_GLOBAL_PRIORITY_EXTENSION_NAME,
    VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME,
    VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
    VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME,
    VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME,
    VK_EXT_IMAGE_DRM_FORMAT_MODIFIER_EXTENSION_NAME,
    VK_KHR_IMAGE_FORMAT_LIST_EXTENSION_NAME,
    VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME,
    "VK_KHR_external_memory_win32",
    "VK_KHR_external_semaphore_win32",
    "VK_EXT_metal_objects",
    "VK_KHR_portability_subset",
};
static_assert(sizeof kUseful <= sizeof kiln_vulkan_requirements::extensions);

}  // namespace

Extensions::Extensions(std::span<const char* const> names) {
  for (const char* name : names) AddIfUseful(name);
}

Extensions::Extensions(std::span<const VkExtensionProperties> available) {
  for (const VkExtensionProperties& extension : available) AddIfUseful(extension.extensionName);
}

void Extensions::AddIfUseful(std::string_view name) {
  const auto* found = std::ranges::find(kUseful, name);
  if (found != std::end(kUseful) && !Has(name)) names_.push_back(*found);
}

bool Extensions::Has(std::string_view name) const {
  return std::ranges::find(names_, name) != names_.end();
}

}  // namespace kiln::vulkan
