// What an output cannot hold of its input.
#pragma once

#include <string>
#include <vector>

#include "input/frame_feed.hpp"

namespace kiln::cli {

// `format` is as --format names it. The input has been read through the feed.
std::vector<std::string> ListLosses(const VideoInput& input, const FrameFeed& feed,
                                    const std::string& format, bool keeps_alpha);

}  // namespace kiln::cli
