// What an output cannot hold of its input.
#pragma once

#include <string>
#include <vector>

#include "clip.hpp"

namespace kiln::cli {

// `format` is as --format names it.
std::vector<std::string> ListLosses(const Clip& clip, bool has_variable_timing,
                                    const std::string& format, bool keeps_alpha);

}  // namespace kiln::cli
