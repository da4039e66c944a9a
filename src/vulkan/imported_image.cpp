#include "vulkan/imported_image.hpp"

#include <algorithm>
#include <vector>

#include "vulkan/images.hpp"

namespace kiln::vulkan {

ImportedImage::ImportedImage(const Device& device, const kiln_vulkan_handle& handle,
                             const HandleKind& kind)
    : device_(device), handle_(handle), kind_(kind) {
  MakeImage();
  if (kind.handle_type != 0) ImportMemory();
}

kiln_vulkan_image ImportedImage::Describe() const {
  const bool is_foreign = handle_.kind == KILN_HANDLE_DMA_BUF &&
                          device_.extensions().Has(VK_EXT_QUEUE_FAMILY_FOREIGN_EXTENSION_NAME);
  const uint32_t owner = is_foreign ? VK_QUEUE_FAMILY_FOREIGN_EXT : VK_QUEUE_FAMILY_EXTERNAL;
  return {.image = image_.get(),
          .format = handle_.format,
          .layout = VK_IMAGE_LAYOUT_GENERAL,
          .external_family = kind_.handle_type != 0 ? owner : 0};
}

void ImportedImage::CheckSupport(const VkImageCreateInfo& info, const void* view_formats) const {
  const VkPhysicalDeviceImageDrmFormatModifierInfoEXT modifier{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_DRM_FORMAT_MODIFIER_INFO_EXT,
      .pNext = view_formats,
      .drmFormatModifier = handle_.drm_modifier};
  const VkPhysicalDeviceExternalImageFormatInfo external{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO,
      handle_.kind == KILN_HANDLE_DMA_BUF ? &modifier : nullptr,
      static_cast<VkExternalMemoryHandleTypeFlagBits>(kind_.handle_type)};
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
      kind_.handle_type == 0 || (sharing.externalMemoryProperties.externalMemoryFeatures &
                                 VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT) != 0;
  if (result != VK_SUCCESS || !is_importable || handle_.width > largest.width ||
      handle_.height > largest.height) {
    Fail(KILN_ERROR_UNSUPPORTED, "this device cannot import ", kind_.name, " of ", handle_.width,
         "x", handle_.height, " in VkFormat ", int{handle_.format}, " with that usage and tiling");
  }
}

void ImportedImage::MakeImage() {
  const bool is_dma_buf = handle_.kind == KILN_HANDLE_DMA_BUF;
  std::array<VkSubresourceLayout, 4> planes{};
  RequireArgument(handle_.width > 0 && handle_.height > 0, "the image to import has no size");
  RequireArgument(!is_dma_buf || (handle_.plane_count >= 1 && handle_.plane_count <= planes.size()),
                  "a dma-buf has 1 to 4 planes, not ", handle_.plane_count);
  if ((handle_.flags & (VK_IMAGE_CREATE_DISJOINT_BIT | VK_IMAGE_CREATE_SPARSE_BINDING_BIT |
                        VK_IMAGE_CREATE_PROTECTED_BIT)) != 0) {
    Fail(KILN_ERROR_UNSUPPORTED, "disjoint, sparse and protected images cannot be imported");
  }
  for (size_t i = 0; i < planes.size(); ++i)
    planes[i] = {.offset = handle_.plane_offsets[i], .rowPitch = handle_.plane_strides[i]};
  // A modifier may compress by format, so the driver must know those that views will have.
  std::vector<VkFormat> formats = ViewFormatsOf(handle_.format);
  if (std::ranges::count(formats, handle_.format) == 0) formats.push_back(handle_.format);
  const VkImageFormatListCreateInfo list{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, nullptr,
                                         static_cast<uint32_t>(formats.size()), formats.data()};
  const void* view_formats =
      (handle_.flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) != 0 ? &list : nullptr;
  const VkImageDrmFormatModifierExplicitCreateInfoEXT modifier{
      VK_STRUCTURE_TYPE_IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT, view_formats,
      handle_.drm_modifier, handle_.plane_count, planes.data()};
  const VkExternalMemoryImageCreateInfo external{
      VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, is_dma_buf ? &modifier : nullptr,
      kind_.handle_type};
  const VkImportMetalTextureInfoEXT texture{VK_STRUCTURE_TYPE_IMPORT_METAL_TEXTURE_INFO_EXT,
                                            nullptr, VK_IMAGE_ASPECT_PLANE_0_BIT,
                                            PointerIn<MTLTexture_id>(handle_)};
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext = kind_.handle_type != 0 ? static_cast<const void*>(&external) : &texture,
      .flags = handle_.flags,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = handle_.format,
      .extent = {handle_.width, handle_.height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = is_dma_buf ? VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT : VK_IMAGE_TILING_OPTIMAL,
      .usage = handle_.usage != 0
                   ? handle_.usage
                   : VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  CheckSupport(info, view_formats);
  VkImage made = VK_NULL_HANDLE;
  CheckImport(device_.vk().vkCreateImage(device_.handle(), &info, nullptr, &made), kind_.name);
  image_ = {device_.handle(), made, device_.vk().vkDestroyImage};
}

void ImportedImage::ImportMemory() {
  const DeviceFunctions& vk = device_.vk();
  const auto type = static_cast<VkExternalMemoryHandleTypeFlagBits>(kind_.handle_type);
  VkMemoryRequirements needs;
  vk.vkGetImageMemoryRequirements(device_.handle(), image_.get(), &needs);
  const VkMemoryDedicatedAllocateInfo dedicated{
      .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .image = image_.get()};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  // Types are listed fastest first, which is how an exporter chooses too.
  const auto allocate = [&](const void* source, uint32_t allowed_types) {
    const uint32_t types = needs.memoryTypeBits & allowed_types & device_.MemoryTypesWith(0);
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
                  device_.handle(), type, PointerIn<HANDLE>(handle_), &properties),
              kind_.name);
  const VkImportMemoryWin32HandleInfoKHR source{
      VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR, &dedicated, type,
      PointerIn<HANDLE>(handle_)};
  CheckImport(allocate(&source, properties.memoryTypeBits), kind_.name);
#else
  CheckImport(
      GiveCopyOf(handle_.handle,
                 [&](int descriptor) {
                   VkMemoryFdPropertiesKHR properties{
                       .sType = VK_STRUCTURE_TYPE_MEMORY_FD_PROPERTIES_KHR, .memoryTypeBits = ~0U};
                   if (handle_.kind == KILN_HANDLE_DMA_BUF) {
                     const VkResult result =
                         KILN_DEVICE_FUNCTION(device_, vkGetMemoryFdPropertiesKHR)(
                             device_.handle(), type, descriptor, &properties);
                     if (result != VK_SUCCESS) return result;
                   }
                   const VkImportMemoryFdInfoKHR source{VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
                                                        &dedicated, type, descriptor};
                   return allocate(&source, properties.memoryTypeBits);
                 }),
      kind_.name);
#endif
  memory_ = {device_.handle(), memory, vk.vkFreeMemory};
  Check(vk.vkBindImageMemory(device_.handle(), image_.get(), memory, 0), "bind memory");
}

}  // namespace kiln::vulkan
