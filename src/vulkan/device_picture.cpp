#include "vulkan/device_picture.hpp"

#include <utility>

namespace kiln::vulkan {
namespace {

constexpr size_t kWordBytes = 4;

}  // namespace

PlaneWords::PlaneWords(const PictureView& shape, uint32_t first) : end(first) {
  for (int plane = 0; plane < shape.format.plane_count(); ++plane) {
    offsets[plane] = end;
    strides[plane] = static_cast<uint32_t>(DivCeil(shape.RowBytes(plane), kWordBytes));
    end += strides[plane] * shape.RowCount(plane);
  }
}

void DevicePicture::Open(const PictureView& picture, PixelFormat format,
                         const std::optional<Conversion>& conversion, uint32_t scratch_words) {
  const PictureView shape{format, picture.width, picture.height};
  Frame& frame = frame_.emplace(Frame{picture, shape, conversion, PlaneWords(shape, 0)});
  buffer_.Reserve(device_, CheckedProduct(frame.planes.end + scratch_words, kWordBytes),
                  Placement::kDevice);
  if (!conversion && FindRegisteredPlanes(frame)) return;
  staging_.Reserve(device_, shape.PackedSize(kWordBytes), Placement::kHost);
  frame.staged = shape.PackedAt(staging_.data(), kWordBytes);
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

void DevicePicture::Upload(Commands& commands) {
  if (frame_->is_staged()) CopyOnCpu(frame_->picture, frame_->staged);
  RecordCopies(commands, Direction::kUpload);
}

void DevicePicture::RecordDownload(Commands& commands) {
  RecordCopies(commands, Direction::kDownload);
}

void DevicePicture::FinishDownload() {
  if (frame_->is_staged()) CopyOnCpu(frame_->staged, frame_->picture);
}

void DevicePicture::CopyOnCpu(const PictureView& from, const PictureView& to) {
  if (frame_->conversion) {
    copier_.Convert(from, *frame_->conversion, to);
  } else {
    copier_.Copy(from, to);
  }
}

void DevicePicture::RecordCopies(Commands& commands, Direction direction) {
  const auto add = [&](size_t host_offset, size_t device_offset, size_t size) {
    regions_.push_back(direction == Direction::kUpload
                           ? VkBufferCopy{host_offset, device_offset, size}
                           : VkBufferCopy{device_offset, host_offset, size});
  };
  const auto record = [&](VkBuffer host) {
    if (direction == Direction::kUpload) commands.Copy(host, buffer_.handle(), regions_);
    if (direction == Direction::kDownload) commands.Copy(buffer_.handle(), host, regions_);
    regions_.clear();
  };

  const Frame& frame = *frame_;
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
