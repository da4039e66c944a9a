#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/cpu.hpp"
#include "picture/picture_copier.hpp"
#include "vulkan/commands.hpp"
#include "vulkan/host_memory.hpp"

namespace kiln::vulkan {

// Where a picture's planes lie in a buffer, in the 32-bit words that kernels load and store.
struct PlaneWords {
  // Back to back, from the word `first`.
  PlaneWords(const PictureView& shape, uint32_t first);

  std::array<uint32_t, kMaxComponents> offsets{};
  std::array<uint32_t, kMaxComponents> strides{};
  uint32_t end;
};

// A picture in the GPU's memory, and the ways between it and the caller's picture. The GPU copies
// registered memory by itself. Other memory, and formats that kernels lack, pass through a staging
// buffer, which the CPU copies or converts.
class DevicePicture {
 public:
  DevicePicture(const Device& device, Cpu& cpu) : device_(device), copier_(cpu) {}

  // Starts a frame whose kernels see `picture` in `format`, with scratch_words after its planes.
  // A conversion, where given, is what the CPU must do between the two.
  void Open(const PictureView& picture, PixelFormat format,
            const std::optional<Conversion>& conversion, uint32_t scratch_words);

  [[nodiscard]] const Buffer& buffer() const { return buffer_; }
  [[nodiscard]] const PlaneWords& planes() const { return frame_->planes; }

  void Upload(Commands& commands);
  void RecordDownload(Commands& commands);
  // After the commands have run.
  void FinishDownload();

 private:
  enum class Direction : uint8_t { kUpload, kDownload };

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

  const Device& device_;
  PictureCopier copier_;
  Buffer buffer_;
  Buffer staging_;
  std::optional<Frame> frame_;
  std::vector<VkBufferCopy> regions_;
};

}  // namespace kiln::vulkan
