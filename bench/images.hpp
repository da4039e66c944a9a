#pragma once

#include <span>
#include <vector>

#include "framekiln/framekiln.hpp"
#include "framekiln/vulkan.h"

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

  // A function of their device.
  template <class Function>
  [[nodiscard]] Function Find(const char* name) const {
    const auto lookup = reinterpret_cast<PFN_vkGetDeviceProcAddr>(
        gpu_.get_instance_proc_addr(gpu_.instance, "vkGetDeviceProcAddr"));
    return reinterpret_cast<Function>(lookup(gpu_.device, name));
  }

 private:
  void Add(VkFormat texels, uint32_t shift);

  Context context_;
  kiln_vulkan_device gpu_ = Sized<kiln_vulkan_device>();
  std::vector<VkDeviceMemory> memories_;
};

#define KILN_VK(images, name) (images).Find<PFN_##name>(#name)

}  // namespace kiln::bench
