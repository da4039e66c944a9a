#include "vulkan/import.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <vulkan/vulkan_metal.h>
#ifdef _WIN32
#include <windows.h>
// That one must come first.
#include <vulkan/vulkan_win32.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

#include "base/error.hpp"

namespace kiln::vulkan {

struct Import::Kind {
  const char* name;
  std::array<const char*, 2> extensions;
  // Of memory for an image, and otherwise of a semaphore. Metal's objects have none.
  uint32_t handle_type;
  bool is_image;
  bool is_timeline = false;
};

namespace {

void CheckImport(VkResult result, const char* name) {
  RequireArgument(result != VK_ERROR_INVALID_EXTERNAL_HANDLE &&
                      result != VK_ERROR_INVALID_DRM_FORMAT_MODIFIER_PLANE_LAYOUT_EXT,
                  "the driver does not take the handle for ", name);
  Check(result, "import a handle");
}

#ifndef _WIN32
// The driver takes over the descriptor of an import that succeeds, so it gets a copy.
template <class Use>
VkResult GiveCopyOf(intptr_t descriptor, Use use) {
  const int copy = fcntl(static_cast<int>(descriptor), F_DUPFD_CLOEXEC, 0);
  RequireArgument(copy >= 0, "descriptor ", descriptor, " is not open");
  const VkResult result = use(copy);
  if (result != VK_SUCCESS) close(copy);
  return result;
}
#endif

template <class Pointer>
Pointer PointerIn(const kiln_vulkan_handle& handle) {
  return std::bit_cast<Pointer>(handle.handle);
}

}  // namespace

Import::Import(const Device& device, const kiln_vulkan_handle& handle)
    : kiln_vulkan_imported{}, device_(device) {
  constexpr const char* kTimeline = VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME;
  constexpr const char* kSemaphoreFd = VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME;
  constexpr const char* kWin32Memory = "VK_KHR_external_memory_win32";
  // In the order of kiln_handle_kind.
  constexpr Kind kKinds[] = {
      {"an opaque image",
       {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME},
       VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
       true},
      {"a dma-buf",
       {VK_EXT_EXTERNAL_MEMORY_DMA_BUF_EXTENSION_NAME,
        VK_EXT_IMAGE_DRM_FORMAT_MODIFIER_EXTENSION_NAME},
       VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT,
       true},
      {"an opaque semaphore",
       {kSemaphoreFd},
       VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT,
       false},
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
  RequireArgument(handle.kind >= 1 && handle.kind <= std::ssize(kKinds), "unknown kind of handle ",
                  int{handle.kind});
  const Kind& kind = kKinds[handle.kind - 1];
  for (const char* extension : kind.extensions) {
    if (extension != nullptr && !device.extensions().Has(extension)) {
      Fail(KILN_ERROR_UNSUPPORTED, "importing ", kind.name, " needs ", extension,
           ", which this device lacks or has not enabled");
    }
  }
  if (kind.is_image) {
    MakeImage(handle, kind);
    if (kind.handle_type != 0) ImportMemory(handle, kind);
  } else {
    MakeSemaphore(handle, kind);
    if (kind.handle_type != 0) ImportPayload(handle, kind);
  }
}

void Import::CheckImageFormat(const kiln_vulkan_handle& handle, const Kind& kind,
                              const VkImageCreateInfo& info) const {
  const VkPhysicalDeviceImageDrmFormatModifierInfoEXT modifier{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_DRM_FORMAT_MODIFIER_INFO_EXT,
      .drmFormatModifier = handle.drm_modifier};
  const VkPhysicalDeviceExternalImageFormatInfo external{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO,
      handle.kind == KILN_HANDLE_DMA_BUF ? &modifier : nullptr,
      static_cast<VkExternalMemoryHandleTypeFlagBits>(kind.handle_type)};
  const VkPhysicalDeviceImageFormatInfo2 query{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
      &external,
      info.format,
      info.imageType,
      info.tiling,
      info.usage,
      info.flags};
  VkExternalImageFormatProperties sharing{.sType =
                                              VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES};
  VkImageFormatProperties2 found{VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2, &sharing};
  const VkResult result = device_.instance().vk().vkGetPhysicalDeviceImageFormatProperties2(
      device_.gpu().handle, &query, &found);
  const VkExtent3D largest = found.imageFormatProperties.maxExtent;
  const bool is_importable =
      kind.handle_type == 0 || (sharing.externalMemoryProperties.externalMemoryFeatures &
                                VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT) != 0;
  if (result != VK_SUCCESS || !is_importable || handle.width > largest.width ||
      handle.height > largest.height) {
    Fail(KILN_ERROR_UNSUPPORTED, "this device cannot import ", kind.name, " of ", handle.width, "x",
         handle.height, " in VkFormat ", int{handle.format}, " with that usage and tiling");
  }
}

void Import::MakeImage(const kiln_vulkan_handle& handle, const Kind& kind) {
  const bool is_dma_buf = handle.kind == KILN_HANDLE_DMA_BUF;
  std::array<VkSubresourceLayout, 4> planes{};
  RequireArgument(handle.width > 0 && handle.height > 0, "the image to import has no size");
  RequireArgument(!is_dma_buf || (handle.plane_count >= 1 && handle.plane_count <= planes.size()),
                  "a dma-buf has 1 to 4 planes, not ", handle.plane_count);
  for (size_t i = 0; i < planes.size(); ++i)
    planes[i] = {.offset = handle.plane_offsets[i], .rowPitch = handle.plane_strides[i]};
  const VkImageDrmFormatModifierExplicitCreateInfoEXT modifier{
      VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT, nullptr,
      handle.drm_modifier, handle.plane_count, planes.data()};
  const VkExternalMemoryImageCreateInfo external{
      VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, is_dma_buf ? &modifier : nullptr,
      kind.handle_type};
  const VkImportMetalTextureInfoEXT texture{VK_STRUCTURE_TYPE_IMPORT_METAL_TEXTURE_INFO_EXT,
                                            nullptr, VK_IMAGE_ASPECT_PLANE_0_BIT,
                                            PointerIn<MTLTexture_id>(handle)};
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext = kind.handle_type != 0 ? static_cast<const void*>(&external) : &texture,
      .flags = handle.flags,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = handle.format,
      .extent = {handle.width, handle.height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = is_dma_buf ? VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT : VK_IMAGE_TILING_OPTIMAL,
      .usage = handle.usage != 0
                   ? handle.usage
                   : VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  CheckImageFormat(handle, kind, info);
  VkImage made = VK_NULL_HANDLE;
  CheckImport(device_.vk().vkCreateImage(device_.handle(), &info, nullptr, &made), kind.name);
  image_ = {device_.handle(), made, device_.vk().vkDestroyImage};

  const bool is_foreign =
      is_dma_buf && device_.extensions().Has(VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME);
  image = {.image = made, .format = handle.format, .layout = VK_IMAGE_LAYOUT_GENERAL};
  if (kind.handle_type != 0)
    image.external_family = is_foreign ? VK_QUEUE_FAMILY_FOREIGN_EXT : VK_QUEUE_FAMILY_EXTERNAL;
}

void Import::ImportMemory(const kiln_vulkan_handle& handle, const Kind& kind) {
  const DeviceFunctions& vk = device_.vk();
  const auto type = static_cast<VkExternalMemoryHandleTypeFlagBits>(kind.handle_type);
  VkMemoryRequirements needs;
  vk.vkGetImageMemoryRequirements(device_.handle(), image.image, &needs);
  const VkMemoryDedicatedAllocateInfo dedicated{
      .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .image = image.image};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  // Types are listed fastest first, which is how an exporter chooses too.
  const auto allocate = [&](const void* source, uint32_t allowed_types) {
    const uint32_t types = needs.memoryTypeBits & allowed_types;
    const uint32_t local = types & device_.MemoryTypesWith(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    const VkMemoryAllocateInfo info{
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, source, needs.size,
        static_cast<uint32_t>(std::countr_zero(local != 0 ? local : types))};
    return types != 0 ? vk.vkAllocateMemory(device_.handle(), &info, nullptr, &memory)
                      : VK_ERROR_INVALID_EXTERNAL_HANDLE;
  };
#ifdef _WIN32
  VkMemoryWin32HandlePropertiesKHR properties{
      .sType = VK_STRUCTURE_TYPE_MEMORY_WIN32_HANDLE_PROPERTIES_KHR};
  CheckImport(KILN_DEVICE_FUNCTION(device_, vkGetMemoryWin32HandlePropertiesKHR)(
                  device_.handle(), type, PointerIn<HANDLE>(handle), &properties),
              kind.name);
  const VkImportMemoryWin32HandleInfoKHR source{
      VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR, &dedicated, type,
      PointerIn<HANDLE>(handle)};
  CheckImport(allocate(&source, properties.memoryTypeBits), kind.name);
#else
  CheckImport(
      GiveCopyOf(handle.handle,
                 [&](int descriptor) {
                   VkMemoryFdPropertiesKHR properties{
                       .sType = VK_STRUCTURE_TYPE_MEMORY_FD_PROPERTIES_KHR, .memoryTypeBits = ~0U};
                   if (handle.kind == KILN_HANDLE_DMA_BUF) {
                     const VkResult result =
                         KILN_DEVICE_FUNCTION(device_, vkGetMemoryFdPropertiesKHR)(
                             device_.handle(), type, descriptor, &properties);
                     if (result != VK_SUCCESS) return result;
                   }
                   const VkImportMemoryFdInfoKHR source{VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
                                                        &dedicated, type, descriptor};
                   return allocate(&source, properties.memoryTypeBits);
                 }),
      kind.name);
#endif
  memory_ = {device_.handle(), memory, vk.vkFreeMemory};
  Check(vk.vkBindImageMemory(device_.handle(), image.image, memory, 0), "bind memory");
}

void Import::MakeSemaphore(const kiln_vulkan_handle& handle, const Kind& kind) {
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
    device_.instance().vk().vkGetPhysicalDeviceExternalSemaphoreProperties(device_.gpu().handle,
                                                                           &query, &found);
    if ((found.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT) == 0) {
      Fail(KILN_ERROR_UNSUPPORTED, "this device cannot import ", kind.name);
    }
  }
  semaphore_ = device_.Make(
      device_.vk().vkCreateSemaphore, device_.vk().vkDestroySemaphore,
      {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, kind.is_timeline ? &timeline : nullptr},
      "make a semaphore");
  semaphore = semaphore_.get();
}

void Import::ImportPayload(const kiln_vulkan_handle& handle, const Kind& kind) {
  const auto type = static_cast<VkExternalSemaphoreHandleTypeFlagBits>(kind.handle_type);
#ifdef _WIN32
  const VkImportSemaphoreWin32HandleInfoKHR info{
      VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_WIN32_HANDLE_INFO_KHR,
      nullptr,
      semaphore,
      0,
      type,
      PointerIn<HANDLE>(handle)};
  CheckImport(
      KILN_DEVICE_FUNCTION(device_, vkImportSemaphoreWin32HandleKHR)(device_.handle(), &info),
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
                           return KILN_DEVICE_FUNCTION(device_, vkImportSemaphoreFdKHR)(
                               device_.handle(), &info);
                         }),
              kind.name);
#endif
}

}  // namespace kiln::vulkan
