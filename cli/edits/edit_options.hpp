// What to do to an input's pictures on their way to the output, in the order in which it is done.
#pragma once

#include <optional>
#include <string>

#include "ffmpeg/av.hpp"
#include "framekiln/framekiln.h"
#include "support/size_limits.hpp"

namespace kiln::cli {

struct EditOptions {
  std::optional<kiln_rectangle> crop;
  // A side of 0 follows the other. If both are 0, each side is divided by the divisor.
  PictureSize size;
  uint32_t divisor = 1;
  // A graph in libavfilter's words. Empty for none.
  std::string filter;
  // Frames are repeated and dropped to make this rate, unless it is 0/1.
  AVRational constant_rate{0, 1};

  [[nodiscard]] bool has_graph() const { return !filter.empty() || constant_rate.num != 0; }
};

}  // namespace kiln::cli
