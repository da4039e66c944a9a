#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/bytes.hpp"
#include "framekiln/pyrowave.h"
#include "pyrowave/syntax/headers.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

// What has arrived of one frame. Packets have been validated.
class PartialFrame {
 public:
  explicit PartialFrame(const Layout& layout);

  void Restart(uint32_t sequence);
  // The first copy of a block wins.
  void Add(Bytes packet);
  // Whether the packet cannot be of this frame, though its sequence number is.
  [[nodiscard]] bool Contradicts(Bytes packet) const;

  [[nodiscard]] uint32_t sequence() const { return sequence_; }
  [[nodiscard]] bool is_whole() const { return header_ && received_ >= header_->block_count; }
  [[nodiscard]] kiln_reception Reception(double min_share) const;

  // A valid frame of what there is, once the header has come. Lives until the next change.
  Bytes AsFrame();

 private:
  static constexpr uint32_t kAbsent = 0;

  const Layout* layout_;
  uint32_t sequence_ = 0;
  std::optional<FrameHeader> header_;
  uint32_t received_ = 0;
  int coarsest_received_ = 0;
  std::vector<uint8_t> bytes_;  // Room for the header, and then the blocks.
  std::vector<uint32_t> offsets_;
};

}  // namespace kiln::pyrowave
