#pragma once

#include <span>

#include "picture/picture_view.hpp"
#include "vulkan/commands.hpp"

namespace kiln::vulkan {

enum class Direction : uint8_t { kIntoBuffer, kOutOfBuffer };

// Where a picture's planes lie in a buffer, in the 32-bit words that kernels load and store.
struct PlaneWords {
  // Back to back, from the word `first`.
  PlaneWords(const PictureView& shape, uint32_t first);

  std::array<uint32_t, kMaxComponents> offsets{};
  std::array<uint32_t, kMaxComponents> strides{};
  uint32_t end;
};

// The caller's images of one picture, checked against its pixel format, and how to order work on
// them.
class Images {
 public:
  Images(const kiln_vulkan_picture& picture, const kiln_vulkan_work* work, Direction direction);

  [[nodiscard]] bool has_views() const { return !views_.empty(); }
  // Whether the call returns before the work is done.
  [[nodiscard]] bool is_queued() const { return work_ != nullptr; }
  // For Commands::Begin.
  [[nodiscard]] ImageBindings Bindings(uint32_t queue_family) const;

  // For images without views.
  void RecordCopy(Commands& commands, const Buffer& buffer, const PictureView& shape,
                  const PlaneWords& planes) const;

 private:
  [[nodiscard]] VkImageLayout WorkingLayout(const kiln_vulkan_image& image) const;

  std::span<const VkImageView> views_;
  std::span<const kiln_vulkan_image> images_;
  const kiln_vulkan_work* work_;
  Direction direction_;
};

}  // namespace kiln::vulkan
