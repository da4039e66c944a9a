#pragma once

#include <string>

#include "input/input_file.hpp"

namespace kiln::cli {

// Whether a file that has been read to its end lacks bytes that it says it has. libavformat takes
// that for an ordinary end in most formats.
bool IsShorterThanStated(InputFile& file, const std::string& container);

}  // namespace kiln::cli
