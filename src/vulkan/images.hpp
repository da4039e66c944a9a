#pragma once

#include <span>
#include <vector>

#include "picture/plane_words.hpp"
#include "vulkan/commands.hpp"

namespace kiln::vulkan {

enum class Direction : uint8_t { kIntoBuffer, kOutOfBuffer };

// What the views of an image's planes would be. None for a format that no picture has.
std::vector<VkFormat> ViewFormatsOf(VkFormat format);

// The caller's images or buffer of one picture, checked against its pixel format, and how to order
// work on them.
class Images {
 public:
  Images(const kiln_vulkan_picture& picture, const kiln_vulkan_work* work, Direction direction);
  Images(const Images&) = delete;
  Images& operator=(const Images&) = delete;

  // If not, the picture is in buffer().
  [[nodiscard]] bool has_images() const { return !images_.empty(); }
  [[nodiscard]] BufferRange buffer() const { return buffer_; }
  [[nodiscard]] bool has_views() const { return !views_.empty(); }
  [[nodiscard]] bool keeps_frame() const { return !is_queued() || work_->keeps_frame != 0; }
  // Whether the call returns before the work is done.
  [[nodiscard]] bool is_queued() const { return work_ != nullptr; }
  // For Commands::Begin.
  [[nodiscard]] ImageBindings Bindings(uint32_t queue_family) const;

  // For images without views.
  void RecordCopy(Commands& commands, const Buffer& buffer, const PictureView& shape,
                  const PlaneWords& planes) const;

 private:
  void FindImages(const PixelFormat& format);
  [[nodiscard]] VkImageLayout WorkingLayout(const kiln_vulkan_image& image) const;

  std::array<kiln_vulkan_image, kMaxComponents> all_images_;
  std::array<VkImageView, kMaxComponents> all_views_;
  BufferRange buffer_;
  std::span<const VkImageView> views_;  // Those in use.
  std::span<const kiln_vulkan_image> images_;
  const kiln_vulkan_work* work_;
  Direction direction_;
};

}  // namespace kiln::vulkan
