#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "base/bytes.hpp"
#include "vulkan/device.hpp"

namespace kiln::vulkan {

enum class Placement : uint8_t {
  kDevice,  // Only the GPU uses it.
  kUpload,  // The CPU only writes it. In the GPU's own memory where the CPU can reach that.
  kHost,    // The CPU reads and writes it at full speed.
};

// A buffer with its own memory, mapped and coherent unless it is kDevice.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Device& device, size_t size, Placement placement);
  // Over the caller's memory, which is aligned as the device asks.
  Buffer(const Device& device, MutableBytes imported);

  // Replaces a buffer that is too small, and loses its contents.
  void Reserve(const Device& device, size_t size, Placement placement);
  // The same, with room to spare, for sizes that change from frame to frame.
  void ReserveAmply(const Device& device, size_t size, Placement placement);

  [[nodiscard]] VkBuffer handle() const { return buffer_.get(); }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] uint8_t* data() const { return data_; }

 private:
  VkMemoryRequirements Create(const Device& device, const void* extension);
  void Allocate(const Device& device, VkMemoryRequirements needs, Placement placement,
                const void* extension);

  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  size_t size_ = 0;
  uint8_t* data_ = nullptr;
};

// Fails if a kernel could not see all of a buffer.
void CheckBindable(const Device& device, std::initializer_list<const Buffer*> buffers);

}  // namespace kiln::vulkan
