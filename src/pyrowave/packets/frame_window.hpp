#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "framekiln/pyrowave.h"
#include "pyrowave/packets/concealer.hpp"
#include "pyrowave/packets/newcomer.hpp"
#include "pyrowave/packets/omissions.hpp"
#include "pyrowave/packets/partial_frame.hpp"

namespace kiln::pyrowave {

// Sorts the packets of one size of picture into the last few frames, and chooses which to show.
//
// A host that restarts sends frames that look old, and so can one whose frames were lost, if they
// have only the format's three bits for a number. So packets that look old are gathered as a
// challenger. It takes the lead if it is the second such frame in a row, or, without the
// transport's numbers, as soon as it is whole and not a repeat.
class FrameWindow {
 public:
  FrameWindow(Layout layout, const Simd& simd, bool conceals);
  FrameWindow(const FrameWindow&) = delete;
  FrameWindow& operator=(const FrameWindow&) = delete;

  [[nodiscard]] const Layout& layout() const { return layout_; }

  void Reset();
  // The packet has been validated.
  void Push(Bytes packet, std::optional<uint32_t> frame_number);
  [[nodiscard]] kiln_reception Report(double min_share) const;
  kiln_reception Take(double min_share);

 private:
  // Numbers that never wrap round. Later frames have greater ones.
  using Time = int64_t;
  static constexpr Time kNever = std::numeric_limits<Time>::min();

  struct Slot {
    PartialFrame frame;
    Time time = kNever;
    kiln_readiness taken = KILN_NOT_READY;
    uint64_t last_use = 0;
  };

  [[nodiscard]] const Slot& Newest() const {
    return *std::ranges::max_element(slots_, {}, &Slot::time);
  }
  [[nodiscard]] Time TimeOf(const FrameId& id) const;
  Slot* FindOrOpen(Time time, uint32_t sequence);
  Slot& Open(Time time, uint32_t sequence);
  void Challenge(Bytes packet, const FrameId& id, bool is_news);
  [[nodiscard]] bool IsChallenger(const FrameId& id) const;
  [[nodiscard]] kiln_reception Nothing() const;
  [[nodiscard]] kiln_reception Describe(const Slot& slot, double min_share) const;
  std::span<const Bytes> BlocksToLend(const Slot& slot);

  Layout layout_;
  std::vector<Slot> slots_;
  Time last_taken_ = kNever;
  uint64_t use_count_ = 0;
  Omissions omissions_;
  std::optional<Concealer> concealer_;

  PartialFrame challenger_;
  std::optional<FrameId> challenger_id_;
  bool challenger_is_news_ = false;
  Newcomer restarted_host_;
};

}  // namespace kiln::pyrowave
