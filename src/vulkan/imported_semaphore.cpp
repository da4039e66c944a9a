#include "vulkan/imported_semaphore.hpp"

namespace kiln::vulkan {
namespace {

void ImportPayload(const Device& device, const kiln_vulkan_handle& handle, const HandleKind& kind,
                   VkSemaphore semaphore) {
  const auto type = static_cast<VkExternalSemaphoreHandleTypeFlagBits>(kind.handle_type);
#ifdef _WIN32
  const VkImportSemaphoreWin32HandleInfoKHR info{
      VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_WIN32_HANDLE_INFO_KHR,
      nullptr,
      semaphore,
      0,
      type,
      PointerIn<HANDLE>(handle)};
  CheckImport(KILN_DEVICE_FUNCTION(device, vkImportSemaphoreWin32HandleKHR)(device.handle(), &info),
              kind.name);
#else
  CheckImport(GiveCopyOf(handle.handle,
                         [&](int descriptor) {
                           const VkImportSemaphoreFdInfoKHR info{
                               VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
                               nullptr,
                               semaphore,
                               0,
                               type,
                               descriptor};
                           return KILN_DEVICE_FUNCTION(device, vkImportSemaphoreFdKHR)(
                               device.handle(), &info);
                         }),
              kind.name);
#endif
}

}  // namespace

Owned<VkSemaphore> ImportSemaphore(const Device& device, const kiln_vulkan_handle& handle,
                                   const HandleKind& kind) {
  const VkImportMetalSharedEventInfoEXT event{VK_STRUCTURE_TYPE_IMPORT_METAL_SHARED_EVENT_INFO_EXT,
                                              nullptr, PointerIn<MTLSharedEvent_id>(handle)};
  const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                           kind.handle_type == 0 ? &event : nullptr,
                                           VK_SEMAPHORE_TYPE_TIMELINE};
  if (kind.handle_type != 0) {
    const VkPhysicalDeviceExternalSemaphoreInfo query{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
        kind.is_timeline ? &timeline : nullptr,
        static_cast<VkExternalSemaphoreHandleTypeFlagBits>(kind.handle_type)};
    VkExternalSemaphoreProperties found{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    device.instance().vk().vkGetPhysicalDeviceExternalSemaphoreProperties(device.gpu().handle,
                                                                          &query, &found);
    if ((found.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT) == 0) {
      Fail(KILN_ERROR_UNSUPPORTED, "this device cannot import ", kind.name);
    }
  }
  Owned<VkSemaphore> semaphore =
      device.Make(device.vk().vkCreateSemaphore, device.vk().vkDestroySemaphore,
                  {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, kind.is_timeline ? &timeline : nullptr},
                  "make a semaphore");
  if (kind.handle_type != 0) ImportPayload(device, handle, kind, semaphore.get());
  return semaphore;
}

}  // namespace kiln::vulkan
