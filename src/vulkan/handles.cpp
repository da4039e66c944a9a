#include "vulkan/handles.hpp"

namespace kiln::vulkan {
namespace {

constexpr const char* kTimeline = VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME;
constexpr const char* kSemaphoreFd = VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME;
constexpr const char* kWin32Memory = "VK_KHR_external_memory_win32";
// In the order of kiln_handle_kind.
constexpr HandleKind kKinds[] = {
    {"an opaque image",
     {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME},
     VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
     true},
    {"a dma-buf",
     {VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME,
      VK_EXT_IMAGE_DRM_FORMAT_MODIFIER_EXTENSION_NAME},
     VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT,
     true},
    {"an opaque semaphore", {kSemaphoreFd}, VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT, false},
    {"an opaque timeline",
     {kSemaphoreFd, kTimeline},
     VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT,
     false,
     true},
    {"a Direct3D 11 texture",
     {kWin32Memory},
     VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_TEXTURE_BIT,
     true},
    {"a Direct3D 12 resource",
     {kWin32Memory},
     VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE_BIT,
     true},
    {"a Direct3D fence",
     {"VK_KHR_external_semaphore_win32", kTimeline},
     VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE_BIT,
     false,
     true},
    {"a Metal texture", {VK_EXT_METAL_OBJECTS_EXTENSION_NAME}, 0, true},
    {"a Metal event", {VK_EXT_METAL_OBJECTS_EXTENSION_NAME, kTimeline}, 0, false, true},
};

}  // namespace

const HandleKind& KindOf(const Device& device, const kiln_vulkan_handle& handle) {
  RequireArgument(handle.kind >= 1 && handle.kind <= std::ssize(kKinds), "unknown kind of handle ",
                  int{handle.kind});
  const HandleKind& kind = kKinds[handle.kind - 1];
  for (const char* extension : kind.extensions) {
    if (extension != nullptr && !device.extensions().Has(extension)) {
      Fail(KILN_ERROR_UNSUPPORTED, "importing ", kind.name, " needs ", extension,
           ", which this device lacks or has not enabled");
    }
  }
  return kind;
}

void CheckImport(VkResult result, const char* name) {
  RequireArgument(result != VK_ERROR_INVALID_EXTERNAL_HANDLE &&
                      result != VK_ERROR_INVALID_DRM_FORMAT_MODIFIER_PLANE_LAYOUT_EXT,
                  "the driver does not take the handle for ", name);
  Check(result, "import a handle");
}

}  // namespace kiln::vulkan
