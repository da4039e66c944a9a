#pragma once

#include <vector>

#include "pyrowave/packets/partial_frame.hpp"

namespace kiln::pyrowave {

// Learns which blocks of the coarsest level a sender leaves out because they are empty.
//
// One partial frame cannot tell those from lost ones. But a block that is missing from frame after
// frame, while few others are, was not lost by chance, and a whole frame proves it at once.
class Omissions {
 public:
  explicit Omissions(const Layout& layout);

  void Forget();
  // Takes each frame once, when little more of it is likely to come.
  void Learn(const PartialFrame& frame);
  // Whether the frame has its header and every block of the coarsest level that is likely to have
  // been sent.
  [[nodiscard]] bool HasCriticalUnits(const PartialFrame& frame) const;

 private:
  // The blocks of the luma's LL band come first.
  int brightness_block_count_;
  // For each block, the chance that loss alone kept it from every frame since it last came.
  std::vector<float> chances_;
};

}  // namespace kiln::pyrowave
