#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/bytes.hpp"
#include "vulkan/device.hpp"

namespace kiln::vulkan {

enum class Placement : uint8_t {
  kDevice,  // Only the GPU uses it.
  kUpload,  // The CPU only writes it. In the GPU's own memory where the CPU can reach that.
  kHost,    // The CPU reads and writes it at full speed.
};

// Kernels see less of a buffer than copies do: on some GPUs, only 128 MiB.
enum class Use : uint8_t { kKernels, kCopies };

// A buffer with its own memory, mapped and coherent unless it is kDevice. A size that is too large
// for its use fails before anything is allocated or replaced.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Device& device, size_t size, Placement placement, Use use = Use::kKernels);
  // Over the caller's memory, which is aligned as the device asks.
  Buffer(const Device& device, MutableBytes imported);

  // Replaces a buffer that is too small, and loses its contents.
  void Reserve(const Device& device, size_t size, Placement placement, Use use);
  // The same for kernels, with room to spare, for sizes that change from frame to frame.
  void ReserveAmply(const Device& device, size_t size, Placement placement);

  [[nodiscard]] VkBuffer handle() const { return buffer_.get(); }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] uint8_t* data() const { return data_; }

 private:
  VkMemoryRequirements Create(const Device& device, Use use, const void* extension);
  void Allocate(const Device& device, VkMemoryRequirements needs, Placement placement,
                const void* extension);

  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  size_t size_ = 0;
  uint8_t* data_ = nullptr;
};

// A buffer on the GPU that frames in flight share, and whose contents last only for a frame.
class GrowingBuffer {
 public:
  void Reserve(const Device& device, size_t size);
  [[nodiscard]] const Buffer& get() const { return buffer_; }

 private:
  Buffer buffer_;
  std::vector<Buffer> outgrown_;  // Frames in flight may still use them.
};

// What a kernel sees of a buffer.
struct BufferRange : VkDescriptorBufferInfo {
  BufferRange(const Buffer& whole)  // NOLINT(google-explicit-constructor)
      : VkDescriptorBufferInfo{whole.handle(), 0, VK_WHOLE_SIZE} {}
  BufferRange(VkBuffer handle, size_t first, size_t size)
      : VkDescriptorBufferInfo{handle, first, size} {}
};

}  // namespace kiln::vulkan
