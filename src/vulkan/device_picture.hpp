#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/cpu.hpp"
#include "gpu/converter.hpp"
#include "picture/picture_copier.hpp"
#include "vulkan/host_memory.hpp"
#include "vulkan/images.hpp"

namespace kiln::vulkan {

// A picture as kernels see it, and the ways between that and the caller's picture. Kernels use
// views of images directly. The GPU copies other images, buffers and registered memory to or from
// its own. Other memory, and formats that kernels lack, also pass through a staging buffer, which
// the CPU copies or converts.
class DevicePicture {
 public:
  DevicePicture(const Device& device, Cpu& cpu, Direction direction)
      : device_(device), direction_(direction), copier_(cpu) {}

  // Starts a frame whose kernels see `picture` as it is, with scratch_words after its planes.
  void Open(const PictureView& picture, uint32_t scratch_words) {
    Open(picture, {picture.format, picture.width, picture.height}, std::nullopt, scratch_words);
  }
  // The same where they see `shape`. A conversion, where given, is what the CPU must do between the
  // two, along with the picture's crop.
  void Open(const PictureView& picture, const PictureView& shape,
            const std::optional<Conversion>& conversion, uint32_t scratch_words);

  [[nodiscard]] const Buffer& buffer() const { return buffer_.get(); }
  [[nodiscard]] const PlaneWords& planes() const { return frame_->planes; }

  [[nodiscard]] bool has_views() const { return frame_->has_views(); }
  [[nodiscard]] bool is_queued() const {
    return frame_->picture.images != nullptr && frame_->picture.images->is_queued();
  }
  // Whether the coded frame stays as it is until the work is done.
  [[nodiscard]] bool keeps_frame() const {
    return frame_->picture.images == nullptr || frame_->picture.images->keeps_frame();
  }
  [[nodiscard]] gpu::KernelPicture ForKernels() const;
  [[nodiscard]] ImageBindings Bindings() const;

  // Both come with the barriers that they need, but the images of a download must be acquired.
  void Upload(Commands& commands);
  void RecordDownload(Commands& commands);
  // To hold while the commands run, so that no thread needs waking afterwards.
  [[nodiscard]] ThreadPool::StayAwake PrepareToCopy() {
    const bool is_worthwhile = frame_->is_staged() && !device_.gpu().is_software();
    return copier_.Prepare(is_worthwhile ? frame_->staged
                                         : PictureView{frame_->staged.format, 1, 1});
  }
  // After the commands have run.
  void FinishDownload();

 private:
  struct Frame {
    PictureView picture;
    PictureView staged;  // Its planes are null if the GPU copies the picture by itself.
    std::optional<Conversion> conversion;
    PlaneWords planes;
    std::array<HostMemory::Place, kMaxComponents> places{};

    [[nodiscard]] bool has_views() const {
      return picture.images != nullptr && picture.images->has_views();
    }
    [[nodiscard]] bool is_staged() const { return staged.planes[0].data != nullptr; }
  };

  bool FindRegisteredPlanes(Frame& frame) const;
  static void PlaceInCallersBuffer(Frame& frame);
  void CopyOnCpu(const PictureView& from, const PictureView& to);
  void RecordCopies(Commands& commands);
  void RecordMemoryCopies(Commands& commands);

  const Device& device_;
  Direction direction_;
  PictureCopier copier_;
  GrowingBuffer buffer_;
  Buffer staging_;
  std::optional<Frame> frame_;
  std::vector<VkBufferCopy> regions_;
};

}  // namespace kiln::vulkan
