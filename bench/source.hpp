#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "framekiln/framekiln.hpp"

namespace kiln::bench {

// The first frame of a PWV1 file, or of a file of bare ProRes frames.
struct Source {
  explicit Source(const std::string& path);

  kiln_stream_info stream = Sized<kiln_stream_info>();
  std::vector<uint8_t> frame;
};

}  // namespace kiln::bench
