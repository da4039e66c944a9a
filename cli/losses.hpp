// What an output cannot hold of its input.
#pragma once

#include <string>
#include <vector>

#include "video_input.hpp"

namespace kiln::cli {

// `format` is as --format names it. The input has been read.
std::vector<std::string> ListLosses(const VideoInput& input, const std::string& format,
                                    bool keeps_alpha);

}  // namespace kiln::cli
