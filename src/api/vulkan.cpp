#include <optional>

#include "api/pictures.hpp"
#include "api/streams.hpp"
#include "vulkan/images.hpp"
#include "vulkan/imported_image.hpp"
#include "vulkan/imported_semaphore.hpp"

using kiln::BytesAt;
using kiln::Guard;
using kiln::ReadStruct;
using kiln::Require;
using kiln::vulkan::Direction;

namespace {

kiln::vulkan::Device& GpuOf(const kiln_context* context) {
  kiln::vulkan::Device* gpu = Require(context, "context").resources->gpu();
  if (gpu == nullptr) kiln::Fail(KILN_ERROR_NO_GPU, "the context has no GPU");
  return *gpu;
}

// Returns the codec's GPU side.
template <class Coder>
auto& OnGpu(const kiln::Stream<Coder>& stream) {
  auto* coder = stream.coder->on_gpu();
  if (coder == nullptr)
    kiln::Fail(KILN_ERROR_NO_GPU, "this stream is coded on the CPU, which cannot reach images");
  return *coder;
}

// Our copies of the caller's structs, for the length of a call.
class ImagePicture {
 public:
  template <class Stream>
  ImagePicture(const kiln_vulkan_picture* picture, const kiln_vulkan_work* work,
               const Stream& stream, Direction direction)
      : picture_(ReadStruct(picture, "picture")),
        work_(kiln::ReadOptions(work, "work")),
        images_(picture_, work != nullptr ? &work_ : nullptr, direction),
        view_(stream.Accept(kiln::PictureView::ShapeOf(Shape()), Shape())) {
    view_.images = &images_;
  }

  [[nodiscard]] const kiln::PictureView& view() const { return view_; }

 private:
  [[nodiscard]] kiln_picture Shape() const {
    return {.format = picture_.format,
            .width = picture_.width,
            .height = picture_.height,
            .color = picture_.color,
            .field_order = picture_.field_order,
            .crop = picture_.crop};
  }

  kiln_vulkan_picture picture_;
  kiln_vulkan_work work_;
  kiln::vulkan::Images images_;
  kiln::PictureView view_;
};

class Import : public kiln_vulkan_imported {
 public:
  Import(const kiln_context& context, const kiln_vulkan_handle& handle)
      : kiln_vulkan_imported{}, resources_(context.resources) {
    const kiln::vulkan::Device& gpu = GpuOf(&context);
    const kiln::vulkan::HandleKind& kind = KindOf(gpu, handle);
    if (kind.is_image) {
      image = image_.emplace(gpu, handle, kind).Describe();
    } else {
      semaphore_ = ImportSemaphore(gpu, handle, kind);
      semaphore = semaphore_.get();
    }
  }

  [[nodiscard]] bool is_inherited() const { return resources_->is_inherited(); }

 private:
  std::shared_ptr<kiln::Resources> resources_;  // Keeps the device alive.
  std::optional<kiln::vulkan::ImportedImage> image_;
  kiln::vulkan::Owned<VkSemaphore> semaphore_;
};

}  // namespace

kiln_status kiln_vulkan_query(const kiln_vulkan_device* device,
                              kiln_vulkan_requirements* requirements) {
  return Guard([&] {
    const kiln_vulkan_device callers = ReadStruct(device, "device");
    const kiln::vulkan::Instance instance(callers);
    const kiln::vulkan::Extensions useful = instance.ExtensionsOf(callers.physical_device);
    kiln_vulkan_requirements found{
        .api_version = VK_API_VERSION_1_1,
        .queue_family = instance.Adopt(callers.physical_device, std::nullopt).queue_family,
        .extension_count = static_cast<uint32_t>(useful.names().size())};
    std::ranges::copy(useful.names(), found.extensions);
    kiln::WriteStruct(found, requirements, "requirements");
  });
}

kiln_status kiln_vulkan_context_create(const kiln_context_options* options,
                                       const kiln_vulkan_device* device, kiln_context** context) {
  return Guard([&] {
    Require(context, "context") = nullptr;
    const kiln_context_options settings = kiln::ReadOptions(options, "options");
    const kiln_vulkan_device callers = ReadStruct(device, "device");
    auto gpu = std::make_unique<kiln::vulkan::Device>(callers, settings.time_gpu != 0);
    *context = new kiln_context(
        std::make_unique<kiln::Resources>(settings, std::move(gpu), callers.takes_all_prores != 0));
  });
}

kiln_status kiln_vulkan_context_describe(const kiln_context* context, kiln_vulkan_device* device) {
  return Guard([&] { kiln::WriteStruct(GpuOf(context).Describe(), device, "device"); });
}

kiln_status kiln_vulkan_decode(kiln_decoder* decoder, const void* frame, size_t size,
                               kiln_vulkan_picture* picture, const kiln_vulkan_work* work) {
  return Guard([&] {
    OnGpu(Require(decoder, "decoder"));
    decoder->timer.Restart();
    const ImagePicture images(picture, work, *decoder, Direction::kOutOfBuffer);
    const kiln::DecodedFrame decoded =
        decoder->coder->Decode(BytesAt(frame, size, "frame"), images.view(), decoder->timer);
    picture->color = decoded.color;
    if (picture->struct_size > offsetof(kiln_vulkan_picture, field_order))
      picture->field_order = decoded.field_order;
    if (!decoded.damage.empty()) kiln::Fail(KILN_ERROR_DAMAGED, decoded.damage);
  });
}

kiln_status kiln_vulkan_decode_finish(kiln_decoder* decoder) {
  return Guard([&] { OnGpu(Require(decoder, "decoder")).Finish(); });
}

kiln_status kiln_vulkan_encode(kiln_encoder* encoder, const kiln_vulkan_picture* picture,
                               const kiln_frame_options* options, const kiln_vulkan_work* work) {
  return Guard([&] {
    kiln::QueuedEncoder& coder = OnGpu(Require(encoder, "encoder"));
    encoder->timer.Restart();
    const ImagePicture images(picture, work, *encoder, Direction::kIntoBuffer);
    const kiln_encoder_info sizes = encoder->coder->Describe();
    kiln::RequireArgument(
        kiln::ReadOptions(options, "options").budget != 0 || sizes.default_budget != 0,
        "a frame from images needs a budget");
    coder.Start(images.view(), kiln::WithBudget(options, sizes, SIZE_MAX), encoder->timer);
  });
}

kiln_status kiln_vulkan_encode_finish(kiln_encoder* encoder, void* buffer, size_t capacity,
                                      size_t* size) {
  return Guard([&] {
    Require(size, "size") = 0;
    kiln::QueuedEncoder& coder = OnGpu(Require(encoder, "encoder"));
    *size = coder.Finish(BytesAt(buffer, capacity, "buffer"), encoder->timer);
  });
}

kiln_status kiln_vulkan_import(kiln_context* context, const kiln_vulkan_handle* handle,
                               const kiln_vulkan_imported** imported) {
  return Guard([&] {
    Require(imported, "imported") = nullptr;
    *imported = new Import(Require(context, "context"), ReadStruct(handle, "handle"));
  });
}

void kiln_vulkan_release(const kiln_vulkan_imported* imported) {
  const auto* ours = static_cast<const Import*>(imported);
  if (ours != nullptr && !ours->is_inherited()) delete ours;
}
