#pragma once

#include <array>
#include <optional>

#include "vulkan/commands.hpp"

namespace kiln::vulkan {

// What each of a codec's frames in flight needs for itself. A codec whose calls all wait has only
// one.
template <class Slot>
class FrameRing {
 public:
  // The next frame's slot, made from `arguments` on its first use. It may still be in flight.
  template <class... Arguments>
  Slot& Next(Arguments&... arguments) {
    std::optional<Slot>& slot = slots_[next_];
    return slot ? *slot : slot.emplace(arguments...);
  }

  // Leaves that slot in flight.
  void Advance() { next_ = (next_ + 1) % KILN_VULKAN_FRAMES_IN_FLIGHT; }
  // Takes back the last Advance, once its frame is done.
  void Retreat() {
    next_ = (next_ + KILN_VULKAN_FRAMES_IN_FLIGHT - 1) % KILN_VULKAN_FRAMES_IN_FLIGHT;
  }

  // The slot that was left in flight `count` frames ago, if there ever was one.
  [[nodiscard]] Slot* Back(int count) {
    std::optional<Slot>& slot =
        slots_[(next_ + KILN_VULKAN_FRAMES_IN_FLIGHT - count) % KILN_VULKAN_FRAMES_IN_FLIGHT];
    return slot ? &*slot : nullptr;
  }

 private:
  std::array<std::optional<Slot>, KILN_VULKAN_FRAMES_IN_FLIGHT> slots_;
  int next_ = 0;
};

}  // namespace kiln::vulkan
