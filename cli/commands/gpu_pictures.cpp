#include "commands/gpu_pictures.hpp"

#ifdef KILN_TOOL_HAS_VULKAN
#include <deque>

#include "../../bench/images.hpp"
#endif

namespace kiln::cli {

#ifdef KILN_TOOL_HAS_VULKAN

namespace {

class VulkanPictures final : public GpuPictures {
 public:
  VulkanPictures(const Context& context, const kiln_stream_info& stream, kiln_pixel_format format,
                 std::span<const std::vector<uint8_t>> frames) {
    for (const std::vector<uint8_t>& frame : frames)
      pictures_.emplace_back(context, stream, format, frame);
  }

  void Encode(const Encoder& encoder, size_t picture, size_t budget) override {
    if (coded_.empty()) coded_.resize(budget + encoder.Describe().max_alpha_size);
    const auto options = Sized<kiln_frame_options>({.budget = budget});
    size_t size = 0;
    Check(kiln_vulkan_encode(encoder.get(), &pictures_[picture], &options, nullptr));
    Check(kiln_vulkan_encode_finish(encoder.get(), coded_.data(), coded_.size(), &size));
  }

  void Decode(const Decoder& decoder, std::span<const uint8_t> frame, size_t picture) override {
    Check(kiln_vulkan_decode(decoder.get(), frame.data(), frame.size(), &pictures_[picture],
                             nullptr));
  }

 private:
  std::deque<bench::Images> pictures_;
  std::vector<uint8_t> coded_;
};

}  // namespace

std::unique_ptr<GpuPictures> GpuPictures::Make(const Context& context,
                                               const kiln_stream_info& stream,
                                               kiln_pixel_format format,
                                               std::span<const std::vector<uint8_t>> frames) {
  return std::make_unique<VulkanPictures>(context, stream, format, frames);
}

#else

std::unique_ptr<GpuPictures> GpuPictures::Make(const Context& /*context*/,
                                               const kiln_stream_info& /*stream*/,
                                               kiln_pixel_format /*format*/,
                                               std::span<const std::vector<uint8_t>> /*frames*/) {
  throw Error(KILN_ERROR_NO_GPU, "the tool was built without Vulkan");
}

#endif

}  // namespace kiln::cli
