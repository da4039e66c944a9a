#include "vulkan/device_frame.hpp"

#include <cstring>

#include "base/math.hpp"
#include "vulkan/host_memory.hpp"

namespace kiln::vulkan {
namespace {

constexpr size_t kWordBytes = 4;
// Every device can bind a buffer at multiples of this.
constexpr size_t kBindingAlignment = 256;
// Large enough to be worth waking a thread for.
constexpr size_t kBytesPerTask = size_t{1} << 20;

}  // namespace

void DeviceFrame::Open(Bytes frame, bool is_kept) {
  if (is_kept && FindInPlace(frame)) return;
  copy_.ReserveAmply(device_, RoundUp(frame.size(), kWordBytes), Placement::kUpload);
  cpu_.ParallelFor(static_cast<int>(DivCeil(frame.size(), kBytesPerTask)), [&](int task) {
    const size_t first = task * kBytesPerTask;
    std::memcpy(copy_.data() + first, &frame[first], std::min(kBytesPerTask, frame.size() - first));
  });
  range_ = copy_;
  lead_ = 0;
}

bool DeviceFrame::FindInPlace(Bytes frame) {
  const std::optional<HostMemory::Place> place = device_.host_memory().Find(frame);
  if (!place) return false;
  lead_ = place->offset % kBindingAlignment;
  range_ = {place->buffer, place->offset - lead_, RoundUp(lead_ + frame.size(), kWordBytes)};
  return range_.range <= device_.limits().maxStorageBufferRange;
}

}  // namespace kiln::vulkan
