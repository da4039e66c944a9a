#include "vulkan/device_picture.hpp"

#include <utility>

namespace kiln::vulkan {
namespace {

constexpr size_t kWordBytes = 4;

}  // namespace

void DevicePicture::Open(const PictureView& picture, const PictureView& shape,
                         const std::optional<Conversion>& conversion, uint32_t scratch_words) {
  Frame& frame = frame_.emplace(Frame{picture, shape, conversion, PlaneWords(shape, 0)});
  if (picture.images != nullptr && conversion) {
    Fail(KILN_ERROR_UNSUPPORTED,
         "images must be RGB, or Y'CbCr with the stream's subsampling, siting and matrix");
  }
  if (frame.has_views() && direction_ == Direction::kOutOfBuffer &&
      !device_.gpu().can_write_views) {
    Fail(KILN_ERROR_UNSUPPORTED,
         "decoding into views needs shaderStorageImageWriteWithoutFormat, "
         "which this GPU lacks");
  }
  if (frame.has_views()) frame.planes.end = 1;  // A buffer cannot be empty.
  buffer_.Reserve(device_, CheckedProduct(frame.planes.end + scratch_words, kWordBytes));
  if (picture.images != nullptr && !picture.images->has_images()) PlaceInCallersBuffer(frame);
  if (picture.images != nullptr || (!conversion && FindRegisteredPlanes(frame))) return;
  staging_.Reserve(device_, shape.PackedSize(kWordBytes),
                   direction_ == Direction::kIntoBuffer ? Placement::kUpload : Placement::kHost,
                   Use::kCopies);
  frame.staged = shape.PackedAt(staging_.data(), kWordBytes);
  if (direction_ == Direction::kOutOfBuffer) frame.staged.crop = picture.crop;
}

ImageBindings DevicePicture::Bindings() const {
  const Images* images = frame_->picture.images;
  return images != nullptr ? images->Bindings(device_.gpu().queue_family) : ImageBindings{};
}

gpu::KernelPicture DevicePicture::ForKernels() const {
  return {frame_->staged, frame_->planes, has_views()};
}

bool DevicePicture::FindRegisteredPlanes(Frame& frame) const {
  for (int plane = 0; plane < frame.picture.format.plane_count(); ++plane) {
    const MutableBytes extent = frame.picture.Extent(plane);
    const std::optional<HostMemory::Place> place = device_.host_memory().Find(extent);
    if (!place) return false;
    frame.places[plane] = *place;
    frame.places[plane].offset += frame.picture.Row(plane, 0) - extent.data();
  }
  return true;
}

void DevicePicture::PlaceInCallersBuffer(Frame& frame) {
  PictureView& picture = frame.picture;
  const BufferRange callers = picture.images->buffer();
  if (callers.range < picture.PackedSize(1)) {
    Fail(KILN_ERROR_BUFFER_TOO_SMALL, "the buffer has ", callers.range,
         " bytes, but the picture takes ", picture.PackedSize(1));
  }
  size_t offset = callers.offset;
  for (int plane = 0; plane < picture.format.plane_count(); ++plane) {
    frame.places[plane] = {callers.buffer, offset};
    picture.planes[plane].stride = static_cast<ptrdiff_t>(picture.RowBytes(plane));
    offset += picture.RowBytes(plane) * picture.RowCount(plane);
  }
}

void DevicePicture::Upload(Commands& commands) {
  if (frame_->is_staged()) CopyOnCpu(frame_->picture, frame_->staged);
  if (frame_->picture.images != nullptr) commands.AcquireImages();
  RecordCopies(commands);
}

void DevicePicture::RecordDownload(Commands& commands) { RecordCopies(commands); }

void DevicePicture::FinishDownload() {
  if (frame_->is_staged()) CopyOnCpu(frame_->staged, frame_->picture);
}

void DevicePicture::CopyOnCpu(const PictureView& from, const PictureView& to) {
  if (frame_->conversion) {
    copier_.Convert(from, *frame_->conversion, to, from.crop ? from.field_count() : 1);
  } else {
    copier_.Copy(from, to);
  }
}

void DevicePicture::RecordCopies(Commands& commands) {
  const Frame& frame = *frame_;
  if (frame.has_views()) return;
  if (direction_ == Direction::kOutOfBuffer) commands.BarrierForCopies();
  if (frame.picture.images != nullptr && frame.picture.images->has_images()) {
    frame.picture.images->RecordCopy(commands, buffer(), frame.staged, frame.planes);
  } else {
    RecordMemoryCopies(commands);
  }
  if (direction_ == Direction::kIntoBuffer) commands.BarrierForCopies();
  commands.EndStage(direction_ == Direction::kIntoBuffer ? "upload" : "download");
}

void DevicePicture::RecordMemoryCopies(Commands& commands) {
  const Frame& frame = *frame_;
  const auto add = [&](size_t host_offset, size_t device_offset, size_t size) {
    regions_.push_back(direction_ == Direction::kIntoBuffer
                           ? VkBufferCopy{host_offset, device_offset, size}
                           : VkBufferCopy{device_offset, host_offset, size});
  };
  const auto record = [&](VkBuffer host) {
    if (direction_ == Direction::kIntoBuffer) commands.Copy(host, buffer().handle(), regions_);
    if (direction_ == Direction::kOutOfBuffer) commands.Copy(buffer().handle(), host, regions_);
    regions_.clear();
  };

  if (frame.is_staged()) {
    add(0, 0, kWordBytes * frame.planes.end);
    record(staging_.handle());
    return;
  }
  for (int plane = 0; plane < frame.picture.format.plane_count(); ++plane) {
    const size_t row_bytes = frame.picture.RowBytes(plane);
    const ptrdiff_t stride = frame.picture.planes[plane].stride;
    const int rows = frame.picture.RowCount(plane);
    const bool contiguous = row_bytes % kWordBytes == 0 && std::cmp_equal(stride, row_bytes);
    const int step = contiguous ? rows : 1;
    for (int y = 0; y < rows; y += step) {
      add(frame.places[plane].offset + y * stride,
          kWordBytes * (frame.planes.offsets[plane] + y * frame.planes.strides[plane]),
          row_bytes * step);
    }
    record(frame.places[plane].buffer);
  }
}

}  // namespace kiln::vulkan
