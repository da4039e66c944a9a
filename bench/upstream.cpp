// Drives upstream PyroWave through its public header, if the build was told where that is.

#include <stdexcept>

#include "contender.hpp"

#if __has_include(<pyrowave.h>)

#include <dlfcn.h>

#include "images.hpp"
// That one must come first.
#include <pyrowave.h>

namespace kiln::bench {
namespace {

#define UPSTREAM(function) \
  reinterpret_cast<decltype(&pyrowave_##function)>(Find("pyrowave_" #function))

void Check(pyrowave_result result) {
  if (result != PYROWAVE_SUCCESS)
    throw std::runtime_error("upstream failed with " + std::to_string(result));
}

pyrowave_cpu_buffer BufferOf(const kiln_picture& picture) {
  if (picture.format != KILN_FORMAT_YUV420P && picture.format != KILN_FORMAT_YUV444P) {
    throw std::runtime_error("upstream takes only 8-bit planar pictures from memory");
  }
  pyrowave_cpu_buffer buffer{.width = static_cast<int>(picture.width),
                             .height = static_cast<int>(picture.height),
                             .format = picture.format == KILN_FORMAT_YUV420P
                                           ? PYROWAVE_CPU_BUFFER_FORMAT_YUV420P
                                           : PYROWAVE_CPU_BUFFER_FORMAT_YUV444P};
  for (int i = 0; i < 3; ++i) {
    buffer.data[i] = picture.planes[i].data;
    buffer.row_stride_in_bytes[i] = picture.planes[i].stride;
    buffer.plane_size_in_bytes[i] = picture.planes[i].size;
  }
  return buffer;
}

class Upstream final : public Contender {
 public:
  Upstream(const std::string& library, const kiln_stream_info& stream)
      : stream_(stream), library_(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    const auto width = static_cast<int>(stream.width);
    const auto height = static_cast<int>(stream.height);
    const auto chroma = stream.chroma == KILN_CHROMA_420 ? PYROWAVE_CHROMA_SUBSAMPLING_420
                                                         : PYROWAVE_CHROMA_SUBSAMPLING_444;
    Check(UPSTREAM(create_default_device)(&device_));
    const pyrowave_encoder_create_info encoder{device_, width, height, chroma};
    Check(UPSTREAM(encoder_create)(&encoder, &encoder_));
    const pyrowave_decoder_create_info decoder{device_, width, height, chroma, false};
    Check(UPSTREAM(decoder_create)(&decoder, &decoder_));
  }

  ~Upstream() override {
    DropImages();
    UPSTREAM(decoder_destroy)(decoder_);
    UPSTREAM(encoder_destroy)(encoder_);
    UPSTREAM(device_destroy)(device_);
  }

  size_t Encode(const kiln_picture& picture, std::span<uint8_t> buffer) override {
    const pyrowave_cpu_buffer planes = BufferOf(picture);
    const pyrowave_rate_control rate{buffer.size()};
    Check(images_ ? encode_images_(encoder_, nullptr, nullptr, &views_, &rate)
                  : encode_(encoder_, &planes, &rate));
    pyrowave_packet packets[2] = {};
    size_t count = 0;
    Check(packetize_(encoder_, packets, 2 * buffer.size(), &count, buffer.data(), buffer.size()));
    return packets[0].size;
  }

  void Decode(std::span<const uint8_t> frame, kiln_picture& picture) override {
    const pyrowave_cpu_buffer planes = BufferOf(picture);
    clear_(decoder_);
    Check(push_(decoder_, frame.data(), frame.size()));
    if (!is_ready_(decoder_, false))
      throw std::runtime_error("upstream finds the frame incomplete");
    if (!images_) return Check(decode_(decoder_, &planes));
    ++decoded_.sync.value;
    Check(decode_to_images_(decoder_, nullptr, &decoded_, &views_));
    const VkSemaphoreWaitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                   nullptr,
                                   0,
                                   1,
                                   &decoded_.sync.semaphore,
                                   &decoded_.sync.value};
    wait_(gpu_.device, &wait, UINT64_MAX);
  }

  // Our own decoder, on upstream's device, makes and fills the images.
  void UseImages(kiln_pixel_format format, std::span<const uint8_t> frame) override {
    DropImages();
    if (frame.empty()) return;
    UPSTREAM(device_get_vk_device_handles)(device_, &gpu_.instance, &gpu_.physical_device,
                                           &gpu_.device);
    reinterpret_cast<PFN_vkGetDeviceQueue>(dlsym(
        dlopen("libvulkan.so.1", RTLD_NOW), "vkGetDeviceQueue"))(gpu_.device, 0, 0, &gpu_.queue);
    kiln_context* context = nullptr;
    kiln::Check(kiln_vulkan_context_create(nullptr, &gpu_, &context));
    images_.emplace(Context::Adopt(context), stream_, format, frame);
    for (uint32_t i = 0; i < 3; ++i) {
      const uint32_t shift = i > 0 && stream_.chroma == KILN_CHROMA_420 ? 1 : 0;
      const kiln_vulkan_image& image = images_->images[i];
      views_.planes[i] = {image.image,
                          stream_.width >> shift,
                          stream_.height >> shift,
                          image.format,
                          image.format,
                          0,
                          0,
                          VK_IMAGE_ASPECT_COLOR_BIT,
                          VK_COMPONENT_SWIZZLE_IDENTITY,
                          image.layout};
    }
    const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                             VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline};
    KILN_VK(images_->gpu(), vkCreateSemaphore)(gpu_.device, &info, nullptr,
                                               &decoded_.sync.semaphore);
    wait_ = KILN_VK(images_->gpu(), vkWaitSemaphores);
  }

  std::vector<std::string> Report() override {
    std::vector<std::string> lines;
    const auto keep = [](void* to, const char* line) {
      static_cast<std::vector<std::string>*>(to)->emplace_back(line);
    };
    UPSTREAM(device_report_performance_stats)(device_, keep, &lines, true);
    return lines;
  }

 private:
  [[nodiscard]] void* Find(const char* name) const {
    void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (function == nullptr) throw std::runtime_error(dlerror());
    return function;
  }

  void DropImages() {
    if (!images_) return;
    KILN_VK(images_->gpu(), vkDeviceWaitIdle)(gpu_.device);
    KILN_VK(images_->gpu(), vkDestroySemaphore)(gpu_.device, decoded_.sync.semaphore, nullptr);
    images_.reset();
  }

  kiln_stream_info stream_;
  void* library_;
  decltype(&pyrowave_encoder_encode_gpu_synchronous) encode_images_ =
      UPSTREAM(encoder_encode_gpu_synchronous);
  decltype(&pyrowave_decoder_decode_gpu_buffer) decode_to_images_ =
      UPSTREAM(decoder_decode_gpu_buffer);
  decltype(&pyrowave_encoder_encode_cpu_synchronous) encode_ =
      UPSTREAM(encoder_encode_cpu_synchronous);
  decltype(&pyrowave_encoder_packetize) packetize_ = UPSTREAM(encoder_packetize);
  decltype(&pyrowave_decoder_clear) clear_ = UPSTREAM(decoder_clear);
  decltype(&pyrowave_decoder_push_packet) push_ = UPSTREAM(decoder_push_packet);
  decltype(&pyrowave_decoder_decode_is_ready) is_ready_ = UPSTREAM(decoder_decode_is_ready);
  decltype(&pyrowave_decoder_decode_cpu_buffer_synchronous) decode_ =
      UPSTREAM(decoder_decode_cpu_buffer_synchronous);
  pyrowave_device device_ = nullptr;
  pyrowave_encoder encoder_ = nullptr;
  pyrowave_decoder decoder_ = nullptr;
  kiln_vulkan_device gpu_ = Sized<kiln_vulkan_device>();
  std::optional<Images> images_;
  pyrowave_gpu_buffers views_{};
  pyrowave_gpu_sync_operation decoded_{};
  PFN_vkWaitSemaphores wait_ = nullptr;
};

}  // namespace

std::unique_ptr<Contender> LoadUpstream(const std::string& library,
                                        const kiln_stream_info& stream) {
  return std::make_unique<Upstream>(library, stream);
}

}  // namespace kiln::bench

#else

std::unique_ptr<kiln::bench::Contender> kiln::bench::LoadUpstream(
    const std::string& /*library*/, const kiln_stream_info& /*stream*/) {
  throw std::runtime_error("--upstream needs a build with KILN_UPSTREAM_INCLUDE_DIR set");
}

#endif
