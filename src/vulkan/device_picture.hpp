#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/cpu.hpp"
#include "picture/picture_copier.hpp"
#include "vulkan/host_memory.hpp"
#include "vulkan/images.hpp"

namespace kiln::vulkan {

// A picture in the GPU's memory, and the ways between it and the caller's picture. The GPU copies
// images and registered memory by itself. Other memory, and formats that kernels lack, pass through
// a staging buffer, which the CPU copies or converts.
class DevicePicture {
 public:
  DevicePicture(const Device& device, Cpu& cpu) : device_(device), copier_(cpu) {}

  // Starts a frame whose kernels see `picture` in `format`, with scratch_words after its planes.
  // A conversion, where given, is what the CPU must do between the two.
  void Open(const PictureView& picture, PixelFormat format,
            const std::optional<Conversion>& conversion, uint32_t scratch_words);

  [[nodiscard]] const Buffer& buffer() const { return buffer_; }
  [[nodiscard]] const PlaneWords& planes() const { return frame_->planes; }

  // Null if the call waits.
  [[nodiscard]] const kiln_vulkan_work* work() const {
    return frame_->picture.images != nullptr ? frame_->picture.images->work() : nullptr;
  }

  // Both come with the barriers that they need.
  void Upload(Commands& commands);
  void RecordDownload(Commands& commands);
  // After the commands have run.
  void FinishDownload();

 private:
  struct Frame {
    PictureView picture;
    PictureView staged;  // Its planes are null if the GPU copies the picture by itself.
    std::optional<Conversion> conversion;
    PlaneWords planes;
    std::array<HostMemory::Place, kMaxComponents> places{};

    [[nodiscard]] bool is_staged() const { return staged.planes[0].data != nullptr; }
  };

  bool FindRegisteredPlanes(Frame& frame) const;
  void CopyOnCpu(const PictureView& from, const PictureView& to);
  void RecordCopies(Commands& commands, Direction direction);
  void RecordMemoryCopies(Commands& commands, Direction direction);

  const Device& device_;
  PictureCopier copier_;
  Buffer buffer_;
  std::vector<Buffer> outgrown_;  // Frames in flight may still use them.
  Buffer staging_;
  std::optional<Frame> frame_;
  std::vector<VkBufferCopy> regions_;
};

}  // namespace kiln::vulkan
