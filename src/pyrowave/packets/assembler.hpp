#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "pyrowave/packets/concealer.hpp"
#include "pyrowave/packets/partial_frame.hpp"

namespace kiln::pyrowave {

// Sorts packets into the last few frames.
//
// Without the transport's numbers, three bits cannot tell an old frame from a new one after losses
// or a restart. So packets that look old are also gathered as a challenger, which takes the lead if
// they make a whole frame that is not a repeat.
class Assembler {
 public:
  Assembler(const kiln_stream_info& stream, const Simd& simd, bool conceals);
  Assembler(const Assembler&) = delete;
  Assembler& operator=(const Assembler&) = delete;

  // A packet that fails changes nothing.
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

    [[nodiscard]] kiln_reception Reception(double min_share) const;
  };

  [[nodiscard]] uint32_t Validate(Bytes packet) const;
  [[nodiscard]] const Slot& Newest() const {
    return *std::ranges::max_element(slots_, {}, &Slot::time);
  }
  Slot* Find(Time time);
  Slot* Open(Time time, uint32_t sequence);
  void PushNumbered(Bytes packet, uint32_t sequence, uint32_t frame_number);
  void PushBySequence(Bytes packet, uint32_t sequence);
  void Challenge(Bytes packet, uint32_t sequence, bool is_news);

  Layout layout_;
  std::vector<Slot> slots_;
  Time last_taken_ = kNever;
  PartialFrame challenger_;
  bool is_challenged_ = false;
  bool challenger_is_news_ = false;
  std::optional<Concealer> concealer_;
};

}  // namespace kiln::pyrowave
