#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "pyrowave/cpu/band_reader.hpp"

namespace kiln::pyrowave {

// Lends a frame that lost packets the last frame's blocks, where the coarsest level shows that the
// picture is still. It works on coded blocks, so every back end shows the same picture.
class Concealer {
 public:
  Concealer(const Simd& simd, const Layout& layout);

  struct Result {
    Bytes frame;  // Lives until the next call.
    uint32_t lent_blocks;
  };
  // Takes each frame that is shown, whole or not, as a valid frame.
  Result Show(Bytes frame, bool is_whole);

 private:
  uint32_t LendBlocks(std::vector<uint8_t>& frame);
  void FindMotion();
  [[nodiscard]] bool IsStill(const Band& band, int block) const;

  const Layout& layout_;
  std::vector<uint8_t> shown_;
  std::vector<uint8_t> next_;
  // Each of these two is for the new frame and then for the last one.
  std::array<FrameIndex, 2> indices_;
  std::vector<std::array<BandReader, 2>> coarsest_readers_;
  // By component, and by position in the coarsest level: whether any of its bands changed there.
  std::array<std::vector<uint8_t>, kColorComponents> has_moved_;
};

}  // namespace kiln::pyrowave
