#include "images.hpp"

namespace kiln::bench {

Images::Images(const Context& context, const kiln_stream_info& stream,
               kiln_pixel_format pixel_format, std::span<const uint8_t> frame)
    : kiln_vulkan_picture(Sized<kiln_vulkan_picture>(
          {.format = pixel_format, .width = stream.width, .height = stream.height})),
      gpu_(context) {
  const bool is_wide = (format & 0xFF) > 8;
  const uint32_t shift = stream.chroma == KILN_CHROMA_420 ? 1 : 0;
  const VkFormat single = is_wide ? VK_FORMAT_R16_UNORM : VK_FORMAT_R8_UNORM;
  Add(format == KILN_FORMAT_RGBA ? VK_FORMAT_R8G8B8A8_UNORM : single, 0);
  if (format >> 8 == KILN_LAYOUT_SEMIPLANAR420)
    Add(is_wide ? VK_FORMAT_R16G16_UNORM : VK_FORMAT_R8G8_UNORM, shift);
  while (format >> 8 <= KILN_LAYOUT_YUV444 && memories_.size() < 3) Add(single, shift);
  Check(kiln_vulkan_decode(Decoder(context, stream).get(), frame.data(), frame.size(), this,
                           nullptr));
  for (kiln_vulkan_image& image : images) image.layout = VK_IMAGE_LAYOUT_GENERAL;
}

Images::~Images() {
  for (size_t i = 0; i < memories_.size(); ++i) {
    KILN_VK(gpu_, vkDestroyImageView)(gpu_.device, views[i], nullptr);
    KILN_VK(gpu_, vkDestroyImage)(gpu_.device, images[i].image, nullptr);
    KILN_VK(gpu_, vkFreeMemory)(gpu_.device, memories_[i], nullptr);
  }
}

void Images::Add(VkFormat texels, uint32_t shift) {
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = texels,
                               .extent = {width >> shift, height >> shift, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT};
  kiln_vulkan_image& image = images[memories_.size()];
  image.format = texels;
  CheckVulkan(KILN_VK(gpu_, vkCreateImage)(gpu_.device, &info, nullptr, &image.image));
  VkMemoryRequirements needs;
  KILN_VK(gpu_, vkGetImageMemoryRequirements)(gpu_.device, image.image, &needs);
  VkPhysicalDeviceMemoryProperties memory;
  reinterpret_cast<PFN_vkGetPhysicalDeviceMemoryProperties>(gpu_.get_instance_proc_addr(
      gpu_.instance, "vkGetPhysicalDeviceMemoryProperties"))(gpu_.physical_device, &memory);
  VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  .allocationSize = needs.size};
  while ((needs.memoryTypeBits >> allocation.memoryTypeIndex & 1) == 0 ||
         (memory.memoryTypes[allocation.memoryTypeIndex].propertyFlags &
          VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) == 0) {
    ++allocation.memoryTypeIndex;
  }
  CheckVulkan(KILN_VK(gpu_, vkAllocateMemory)(gpu_.device, &allocation, nullptr,
                                              &memories_.emplace_back()));
  CheckVulkan(KILN_VK(gpu_, vkBindImageMemory)(gpu_.device, image.image, memories_.back(), 0));
  const VkImageViewCreateInfo view{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   nullptr,
                                   0,
                                   image.image,
                                   VK_IMAGE_VIEW_TYPE_2D,
                                   texels,
                                   {},
                                   {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  CheckVulkan(
      KILN_VK(gpu_, vkCreateImageView)(gpu_.device, &view, nullptr, &views[memories_.size() - 1]));
}

}  // namespace kiln::bench
