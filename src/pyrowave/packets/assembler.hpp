#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "pyrowave/packets/frame_window.hpp"
#include "pyrowave/packets/newcomer.hpp"

namespace kiln::pyrowave {

// The receiving end of a stream. It unwraps and validates packets, and passes them to a window of
// frames, which it replaces when the host changes size.
class Assembler {
 public:
  // Fails for a stream that must not be followed.
  using StreamCheck = std::function<void(const kiln_stream_info&)>;

  // Without `check_new_stream`, no other size is followed.
  Assembler(const kiln_stream_info& stream, const Simd& simd, bool conceals,
            StreamCheck check_new_stream);

  void Reset();
  // A packet that fails changes nothing.
  void Push(Bytes packet, std::optional<uint32_t> frame_number);
  [[nodiscard]] kiln_reception Report(double min_share) const;
  kiln_reception Take(double min_share);

 private:
  void PushOfOtherSize(Bytes packet, const FrameHeader& header,
                       std::optional<uint32_t> frame_number);

  Simd simd_;
  bool conceals_;
  StreamCheck check_new_stream_;
  std::unique_ptr<FrameWindow> window_;
  std::vector<uint8_t> unframed_;
  std::optional<Layout> other_layout_;
  Newcomer resized_host_;
};

}  // namespace kiln::pyrowave
