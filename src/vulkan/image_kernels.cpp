#include "vulkan/image_kernels.hpp"

namespace kiln::vulkan {
namespace {

constexpr uint32_t kReadImages[] = {
#include "read_images.comp.inc"
};
constexpr uint32_t kWriteImages[] = {
#include "write_images.comp.inc"
};

}  // namespace

constinit const std::span<const uint32_t> kReadImagesKernel = kReadImages;
constinit const std::span<const uint32_t> kWriteImagesKernel = kWriteImages;

}  // namespace kiln::vulkan
