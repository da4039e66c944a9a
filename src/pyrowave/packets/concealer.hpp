#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pyrowave/packets/block_comparer.hpp"
#include "pyrowave/packets/partial_frame.hpp"

namespace kiln::pyrowave {

// Chooses blocks of the frame before to stand in for those that a frame lacks.
//
// An old block is better than none only if it differs from the lost one by less than the lost one
// differs from zero. That cannot be measured for the lost block, but it can for two witnesses that
// came in both frames. An ancestor is the same place and orientation at a coarser level, and shows
// motion. A sibling is the same place and level in another orientation, and shows noise and small
// changes that coarser levels miss. A block is lent if a near witness is still and none has
// changed. If nothing that came differs at all, the frame is a repeat, and all blocks are lent.
//
// A frame lends only blocks that came with it, so nothing stale lasts more than one frame. All of
// this works on coded blocks, so every back end shows the same picture.
class Concealer {
 public:
  Concealer(const Simd& simd, const Layout& layout);

  // The result lives until the next call, or until `before` changes.
  std::span<const Bytes> ChooseBlocks(const PartialFrame& now, const PartialFrame& before);

 private:
  enum class Verdict : uint8_t { kUnknown, kStill, kChanged };
  struct Frames {
    const PartialFrame& now;
    const PartialFrame& before;
  };

  [[nodiscard]] bool IsRepeat(Frames frames) const;
  bool IsStill(Frames frames, const Band& band, int block);
  Verdict AskAncestor(Frames frames, const Band& band, int block, int levels);
  Verdict Ask(Frames frames, int index, BlockComparer::Area area, float tolerance);

  const Layout& layout_;
  BlockComparer comparer_;
  std::vector<Bytes> chosen_;
};

}  // namespace kiln::pyrowave
