#pragma once

#include "input/coded_reader.hpp"
#include "input/input_options.hpp"
#include "support/contexts.hpp"

namespace kiln::cli {

// Reads the options' path and their later paths as one clip, which has the first one's labels.
// Fails at once, and names the difference, if they cannot share a movie. The contexts must outlive
// it.
std::unique_ptr<CodedReader> ReadJoined(const InputOptions& options, Contexts& contexts);

}  // namespace kiln::cli
