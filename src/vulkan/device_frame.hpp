#pragma once

#include "base/cpu.hpp"
#include "vulkan/buffer.hpp"

namespace kiln::vulkan {

// A coded frame as kernels see it. They read registered memory where it lies, so that crossing the
// bus overlaps their work. Other memory the CPU copies first.
class DeviceFrame {
 public:
  DeviceFrame(const Device& device, Cpu& cpu) : device_(device), cpu_(cpu) {}

  // `is_kept` says that the bytes stay as they are until the kernels have run.
  void Open(Bytes frame, bool is_kept);

  // In whole words.
  [[nodiscard]] BufferRange range() const { return range_; }
  // The bytes of that before the frame.
  [[nodiscard]] size_t lead() const { return lead_; }

 private:
  bool FindInPlace(Bytes frame);

  const Device& device_;
  Cpu& cpu_;
  Buffer copy_;
  BufferRange range_{copy_};
  size_t lead_ = 0;
};

}  // namespace kiln::vulkan
