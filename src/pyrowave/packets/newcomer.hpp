#pragma once

#include <cstdint>
#include <optional>

namespace kiln::pyrowave {

// What tells one frame's packets from another's.
struct FrameId {
  uint32_t sequence;
  std::optional<uint32_t> number;  // The transport's.

  [[nodiscard]] bool MayFollow(const FrameId& earlier) const {
    return number && earlier.number ? static_cast<int32_t>(*number - *earlier.number) > 0
                                    : sequence != earlier.sequence;
  }
};

// Tells a new stream from a stray packet. One header that does not belong to the stream proves
// nothing. Two, of frames in order and with none of the stream's own between them, are a new one.
class Newcomer {
 public:
  // Notes a header that does not belong, and returns whether it is the second.
  bool IsConfirmedBy(const FrameId& frame) {
    const bool is_confirmed = last_ && frame.MayFollow(*last_);
    last_ = frame;
    return is_confirmed;
  }
  void Forget() { last_.reset(); }

 private:
  std::optional<FrameId> last_;
};

}  // namespace kiln::pyrowave
