#include "vulkan/host_memory.hpp"

#include "base/math.hpp"

namespace kiln::vulkan {

// A device may allow as few as 4096 allocations, and the codecs and the caller need some too.
void HostMemory::CheckCount() const {
  const size_t most = device_.limits().maxMemoryAllocationCount / 2;
  const std::lock_guard lock(mutex_);
  if (regions_.size() >= most)
    Fail(KILN_ERROR_OVER_LIMIT, "this GPU takes no more than ", most, " pieces of memory");
}

uint8_t* HostMemory::Allocate(size_t size) {
  CheckCount();
  // Kernels read whole words.
  Buffer buffer(device_, std::max(size, RoundUp(size, sizeof(uint32_t))), Placement::kHost,
                Use::kCopies);
  uint8_t* data = buffer.data();
  const std::lock_guard lock(mutex_);
  regions_.insert_or_assign(data, Region{size, std::move(buffer)});
  return data;
}

void HostMemory::Register(MutableBytes memory) {
  if (Find(memory)) return;
  const size_t page = device_.host_import_alignment();
  if (page == 0) Fail(KILN_ERROR_UNSUPPORTED, "the driver cannot import memory");
  CheckCount();
  const size_t lead = reinterpret_cast<uintptr_t>(memory.data()) % page;
  Buffer buffer(device_, {memory.data() - lead, RoundUp(lead + memory.size(), page)});
  const std::lock_guard lock(mutex_);
  regions_.try_emplace(memory.data(), Region{memory.size(), std::move(buffer), true});
}

void HostMemory::Release(const uint8_t* data) {
  const std::lock_guard lock(mutex_);
  regions_.erase(data);
}

void HostMemory::ForgetRegistered() {
  const std::lock_guard lock(mutex_);
  std::erase_if(regions_, [](const auto& entry) { return entry.second.is_registered; });
}

std::optional<HostMemory::Place> HostMemory::Find(Bytes memory) const {
  const std::lock_guard lock(mutex_);
  const auto after = regions_.upper_bound(memory.data());
  if (after == regions_.begin()) return std::nullopt;
  const auto& [start, region] = *std::prev(after);
  if (std::less()(start + region.size, memory.data() + memory.size())) return std::nullopt;
  return Place{region.buffer.handle(), static_cast<size_t>(memory.data() - region.buffer.data())};
}

}  // namespace kiln::vulkan
