#pragma once

#include <span>
#include <vector>

#include "gpu.hpp"

namespace kiln::bench {

// A picture's planes as images on a context's device, in the general layout.
class Images : public kiln_vulkan_picture {
 public:
  // They start as `frame`, decoded.
  Images(const Context& context, const kiln_stream_info& stream, kiln_pixel_format pixel_format,
         std::span<const uint8_t> frame);
  ~Images();
  Images(const Images&) = delete;
  Images& operator=(const Images&) = delete;

  [[nodiscard]] const Gpu& gpu() const { return gpu_; }

 private:
  void Add(VkFormat texels, kiln_chroma chroma);
  kiln_vulkan_image& ImageAt(size_t plane) {
    return plane < std::size(images) ? images[plane] : alpha_image;
  }
  VkImageView& ViewAt(size_t plane) { return plane < std::size(views) ? views[plane] : alpha_view; }

  Gpu gpu_;
  std::vector<VkDeviceMemory> memories_;
};

}  // namespace kiln::bench
