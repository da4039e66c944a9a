#include "vulkan/images.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace kiln::vulkan {
namespace {

struct ImageFormat {
  VkFormat id;
  // The pixel format of which it is one plane or all. Any depth of the same width will do for
  // Y'CbCr.
  kiln_pixel_format like;
  int plane;
};

constexpr int kWhole = -1;
constexpr kiln_pixel_format kPlanar16 = KILN_FORMAT(KILN_LAYOUT_YUV420, 16);

// Of formats that are alike, the first is that of views.
constexpr ImageFormat kImageFormats[] = {
    {VK_FORMAT_R8_UNORM, KILN_FORMAT_YUV420P, 0},
    {VK_FORMAT_R8_UINT, KILN_FORMAT_YUV420P, 0},
    {VK_FORMAT_R16_UNORM, kPlanar16, 0},
    {VK_FORMAT_R16_UINT, kPlanar16, 0},
    {VK_FORMAT_R10X6_UNORM_PACK16, kPlanar16, 0},
    {VK_FORMAT_R8G8_UNORM, KILN_FORMAT_NV12, 1},
    {VK_FORMAT_R16G16_UNORM, KILN_FORMAT_P010, 1},
    {VK_FORMAT_R10X6G10X6_UNORM_2PACK16, KILN_FORMAT_P010, 1},
    {VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM, KILN_FORMAT_YUV420P, kWhole},
    {VK_FORMAT_G8_B8_R8_3PLANE_444_UNORM, KILN_FORMAT_YUV444P, kWhole},
    {VK_FORMAT_G16_B16_R16_3PLANE_420_UNORM, kPlanar16, kWhole},
    {VK_FORMAT_G16_B16_R16_3PLANE_444_UNORM, KILN_FORMAT(KILN_LAYOUT_YUV444, 16), kWhole},
    {VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, KILN_FORMAT_NV12, kWhole},
    {VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16, KILN_FORMAT_P010, kWhole},
    {VK_FORMAT_G16_B16R16_2PLANE_420_UNORM, KILN_FORMAT_P010, kWhole},
    {VK_FORMAT_G8_B8_R8_3PLANE_422_UNORM, KILN_FORMAT(KILN_LAYOUT_YUV422, 8), kWhole},
    {VK_FORMAT_G16_B16_R16_3PLANE_422_UNORM, KILN_FORMAT_YUV422P10, kWhole},
    {VK_FORMAT_G8_B8R8_2PLANE_422_UNORM, KILN_FORMAT(KILN_LAYOUT_SEMIPLANAR422, 8), kWhole},
    {VK_FORMAT_G10X6_B10X6R10X6_2PLANE_422_UNORM_3PACK16, KILN_FORMAT_P210, kWhole},
    {VK_FORMAT_G16_B16R16_2PLANE_422_UNORM, KILN_FORMAT_P210, kWhole},
    {VK_FORMAT_R16G16B16A16_UNORM, KILN_FORMAT_RGBA16, kWhole},
    {VK_FORMAT_R16G16B16A16_SFLOAT, KILN_FORMAT_RGBA_HALF, kWhole},
    {VK_FORMAT_R32G32B32A32_SFLOAT, KILN_FORMAT_RGBA_FLOAT, kWhole},
    {VK_FORMAT_R8G8B8A8_UNORM, KILN_FORMAT_RGBA, kWhole},
    {VK_FORMAT_R8G8B8A8_SRGB, KILN_FORMAT_RGBA, kWhole},
    {VK_FORMAT_B8G8R8A8_UNORM, KILN_FORMAT_BGRA, kWhole},
    {VK_FORMAT_B8G8R8A8_SRGB, KILN_FORMAT_BGRA, kWhole},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, KILN_FORMAT_RGB10A2, kWhole},
};

size_t TexelBytes(const PixelFormat& format, int plane) { return format.RowBytes(plane, 1); }

// Returns whether the image holds all planes.
bool CheckImage(const kiln_vulkan_image& image, const PixelFormat& format, int plane) {
  RequireArgument(image.image != VK_NULL_HANDLE, "image ", plane, " of the picture is null");
  const ImageFormat* found = std::ranges::find(kImageFormats, image.format, &ImageFormat::id);
  if (found == std::end(kImageFormats))
    Fail(KILN_ERROR_UNSUPPORTED, "images of VkFormat ", int{image.format}, " are not supported");
  const PixelFormat like(found->like);
  const bool is_whole = found->plane == kWhole;
  const bool fits = is_whole ? plane == 0 && like.id() >> 8 == format.id() >> 8 &&
                                   like.sample_bytes() == format.sample_bytes()
                             : (!format.is_rgb() || format.is_grey()) &&
                                   TexelBytes(like, found->plane) == TexelBytes(format, plane);
  RequireArgument(fits, "image ", plane, " has VkFormat ", int{image.format},
                  ", which does not fit the pixel format");
  RequireArgument(
      IsOneOf(image.external_family, {0, VK_QUEUE_FAMILY_EXTERNAL, VK_QUEUE_FAMILY_FOREIGN_EXT}),
      "image ", plane, " has an external_family of ", image.external_family);
  return is_whole;
}

void CheckWork(const kiln_vulkan_work& work) {
  if (std::max(work.wait_count, work.signal_count) > KILN_VULKAN_MAX_SEMAPHORES) {
    Fail(KILN_ERROR_OVER_LIMIT, "a frame waits for, and signals, at most ",
         KILN_VULKAN_MAX_SEMAPHORES, " semaphores");
  }
  RequireArgument((work.waits != nullptr || work.wait_count == 0) &&
                      (work.signals != nullptr || work.signal_count == 0),
                  "the work's semaphores are null");
  RequireArgument(work.command_buffer == VK_NULL_HANDLE || work.wait_count + work.signal_count == 0,
                  "work that is recorded takes no semaphores; give them to your own submission");
}

VkImageLayout FinalLayout(const kiln_vulkan_image& image) {
  if (image.final_layout != VK_IMAGE_LAYOUT_UNDEFINED) return image.final_layout;
  const bool can_return =
      image.layout != VK_IMAGE_LAYOUT_UNDEFINED && image.layout != VK_IMAGE_LAYOUT_PREINITIALIZED;
  return can_return ? image.layout : VK_IMAGE_LAYOUT_GENERAL;
}

VkImageMemoryBarrier Transition(const kiln_vulkan_image& image, VkImageLayout from,
                                VkImageLayout to, uint32_t from_family, uint32_t to_family) {
  const bool changes_hands = image.external_family != 0;
  return {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
          .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
          .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
          .oldLayout = from,
          .newLayout = to,
          .srcQueueFamilyIndex = changes_hands ? from_family : VK_QUEUE_FAMILY_IGNORED,
          .dstQueueFamilyIndex = changes_hands ? to_family : VK_QUEUE_FAMILY_IGNORED,
          .image = image.image,
          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
}

}  // namespace

std::vector<VkFormat> ViewFormatsOf(VkFormat format) {
  const ImageFormat* found = std::ranges::find(kImageFormats, format, &ImageFormat::id);
  if (found == std::end(kImageFormats)) return {};
  const PixelFormat like(found->like);
  if (like.is_rgb()) return {std::ranges::find(kImageFormats, found->like, &ImageFormat::like)->id};
  const bool is_wide = like.sample_bytes() == 2;
  const VkFormat single = is_wide ? VK_FORMAT_R16_UNORM : VK_FORMAT_R8_UNORM;
  const VkFormat pair = is_wide ? VK_FORMAT_R16G16_UNORM : VK_FORMAT_R8G8_UNORM;
  if (like.packing() != Packing::kSemiPlanar) return {single};
  if (found->plane != kWhole) return {pair};
  return {single, pair};
}

Images::Images(const kiln_vulkan_picture& picture, const kiln_vulkan_work* work,
               Direction direction)
    : all_images_{picture.images[0], picture.images[1], picture.images[2], picture.alpha_image},
      all_views_{picture.views[0], picture.views[1], picture.views[2], picture.alpha_view},
      buffer_(picture.buffer, picture.buffer_offset, picture.buffer_size),
      work_(work),
      direction_(direction) {
  if (picture.buffer == VK_NULL_HANDLE) {
    FindImages(PixelFormat(picture.format));
  } else {
    RequireArgument(all_images_[0].image == VK_NULL_HANDLE,
                    "the picture has both images and a buffer");
  }
  if (work != nullptr) CheckWork(*work);
}

void Images::FindImages(const PixelFormat& format) {
  if (format.plane_count() == 1 && !format.is_rgb())
    Fail(KILN_ERROR_UNSUPPORTED, "images cannot hold ", format.Name(), "; a buffer can");
  const int count = CheckImage(all_images_[0], format, 0) ? 1 : format.plane_count();
  for (int plane = 1; plane < count; ++plane) CheckImage(all_images_[plane], format, plane);
  images_ = std::span(all_images_).first(count);
  for (const kiln_vulkan_image& image : images_) {
    RequireArgument(
        direction_ == Direction::kOutOfBuffer || image.layout != VK_IMAGE_LAYOUT_UNDEFINED,
        "an image to encode has an undefined layout, which would discard its pixels");
  }
  if (all_views_[0] != VK_NULL_HANDLE) views_ = std::span(all_views_).first(format.plane_count());
  RequireArgument(std::ranges::count(views_, VkImageView{}) == 0,
                  "only some of the picture's planes have a view");
}

VkImageLayout Images::WorkingLayout(const kiln_vulkan_image& image) const {
  // Other users of a shared image may rely on its staying general.
  if (image.layout == VK_IMAGE_LAYOUT_GENERAL) return image.layout;
  if (direction_ == Direction::kIntoBuffer) {
    return views_.empty() ? VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
                          : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
  }
  return views_.empty() ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_GENERAL;
}

ImageBindings Images::Bindings(uint32_t queue_family) const {
  ImageBindings bindings{.work = work_ != nullptr ? *work_ : kiln_vulkan_work{},
                         .are_sampled = direction_ == Direction::kIntoBuffer};
  for (const kiln_vulkan_image& image : images_) {
    const bool stays = image.layout == WorkingLayout(image) && image.layout == FinalLayout(image);
    if (stays && image.external_family == 0) continue;
    bindings.acquire[bindings.count] =
        Transition(image, image.layout, WorkingLayout(image), image.external_family, queue_family);
    bindings.release[bindings.count++] = Transition(image, WorkingLayout(image), FinalLayout(image),
                                                    queue_family, image.external_family);
  }
  // The kernels name four views, so the last one is repeated.
  for (size_t i = 0; has_views() && i < bindings.views.size(); ++i) {
    bindings.views[i] = {VK_NULL_HANDLE, views_[std::min(i, views_.size() - 1)],
                         WorkingLayout(images_[std::min(i, images_.size() - 1)])};
  }
  return bindings;
}

void Images::RecordCopy(Commands& commands, const Buffer& buffer, const PictureView& shape,
                        const PlaneWords& planes) const {
  const bool shares_image = std::ssize(images_) < shape.format.plane_count();
  for (int plane = 0; plane < shape.format.plane_count(); ++plane) {
    const kiln_vulkan_image& image = images_[shares_image ? 0 : plane];
    const size_t texel_bytes = TexelBytes(shape.format, plane);
    const VkImageAspectFlags aspect =
        shares_image ? VK_IMAGE_ASPECT_PLANE_0_BIT << plane : int{VK_IMAGE_ASPECT_COLOR_BIT};
    const VkBufferImageCopy region{
        .bufferOffset = sizeof(uint32_t) * planes.offsets[plane],
        .bufferRowLength =
            static_cast<uint32_t>(sizeof(uint32_t) * planes.strides[plane] / texel_bytes),
        .imageSubresource = {aspect, 0, 0, 1},
        .imageExtent = {static_cast<uint32_t>(shape.RowBytes(plane) / texel_bytes),
                        static_cast<uint32_t>(shape.RowCount(plane)), 1}};
    if (direction_ == Direction::kIntoBuffer) {
      commands.Copy(image.image, WorkingLayout(image), buffer, region);
    } else {
      commands.Copy(buffer, image.image, WorkingLayout(image), region);
    }
  }
}

}  // namespace kiln::vulkan
