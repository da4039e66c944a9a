#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "vulkan/buffer.hpp"

namespace kiln::vulkan {

// The caller's memory that the GPU can reach. Any thread may use it.
class HostMemory {
 public:
  struct Place {
    VkBuffer buffer;
    size_t offset;
  };

  explicit HostMemory(const Device& device) : device_(device) {}

  uint8_t* Allocate(size_t size);
  void Register(MutableBytes memory);
  // Ignores memory that it does not know.
  void Release(const uint8_t* data);
  void ForgetRegistered();

  [[nodiscard]] std::optional<Place> Find(Bytes memory) const;

 private:
  struct Region {
    size_t size;
    Buffer buffer;  // Whole pages, so it may start before the region.
    bool is_registered = false;
  };

  void CheckCount() const;

  const Device& device_;
  mutable std::mutex mutex_;
  std::map<const uint8_t*, Region> regions_;
};

}  // namespace kiln::vulkan
