// A movie describes all its frames at once, so only clips that are alike can share one.
#pragma once

#include <optional>
#include <string>

#include "input/video_input.hpp"

namespace kiln::cli {

struct Difference {
  // Such as "frame rate".
  std::string name;
  std::string first;
  std::string second;
};

// Each gives the first difference that matters. The inputs are of the library's codecs, and their
// sound counts only if it is being decoded.
std::optional<Difference> FindDifference(const kiln_stream_info& first,
                                         const kiln_stream_info& second);
std::optional<Difference> FindDifference(const VideoInput& first, const VideoInput& second,
                                         bool rates_may_differ);

}  // namespace kiln::cli
