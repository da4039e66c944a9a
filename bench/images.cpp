#include "images.hpp"

namespace kiln::bench {

Images::Images(const Context& context, const kiln_stream_info& stream,
               kiln_pixel_format pixel_format, std::span<const uint8_t> frame)
    : kiln_vulkan_picture(Sized<kiln_vulkan_picture>(
          {.format = pixel_format, .width = stream.width, .height = stream.height})),
      gpu_(context) {
  const kiln_format_info traits = Describe(format);
  const bool is_wide = traits.bit_depth > 8;
  for (uint32_t plane = 0; plane < traits.plane_count; ++plane) {
    VkFormat texels = is_wide ? VK_FORMAT_R16_UNORM : VK_FORMAT_R8_UNORM;
    if (traits.plane_count == 2 && plane == 1)
      texels = is_wide ? VK_FORMAT_R16G16_UNORM : VK_FORMAT_R8G8_UNORM;
    if (traits.is_rgb != 0)
      texels = is_wide ? VK_FORMAT_R16G16B16A16_UNORM : VK_FORMAT_R8G8B8A8_UNORM;
    Add(texels, plane == 1 || plane == 2 ? traits.chroma : KILN_CHROMA_444);
  }
  Check(kiln_vulkan_decode(Decoder(context, stream).get(), frame.data(), frame.size(), this,
                           nullptr));
  for (size_t i = 0; i < memories_.size(); ++i) ImageAt(i).layout = VK_IMAGE_LAYOUT_GENERAL;
}

Images::~Images() {
  for (size_t i = 0; i < memories_.size(); ++i) {
    KILN_VK(gpu_, vkDestroyImageView)(gpu_.device, ViewAt(i), nullptr);
    KILN_VK(gpu_, vkDestroyImage)(gpu_.device, ImageAt(i).image, nullptr);
    KILN_VK(gpu_, vkFreeMemory)(gpu_.device, memories_[i], nullptr);
  }
}

void Images::Add(VkFormat texels, kiln_chroma chroma) {
  const uint32_t across = chroma == KILN_CHROMA_444 ? 0 : 1;
  const uint32_t down = chroma == KILN_CHROMA_420 ? 1 : 0;
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = texels,
                               .extent = {(width + across) >> across, (height + down) >> down, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                        VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT};
  kiln_vulkan_image& image = ImageAt(memories_.size());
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
      KILN_VK(gpu_, vkCreateImageView)(gpu_.device, &view, nullptr, &ViewAt(memories_.size() - 1)));
}

}  // namespace kiln::bench
