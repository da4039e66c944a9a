#pragma once

#include <memory>

#include "input/video_input.hpp"

namespace kiln::cli {

// Decodes with the library.
std::unique_ptr<VideoInput> OpenCodedInput(std::unique_ptr<CodedReader> reader,
                                           const InputOptions& options, const Context& context);

}  // namespace kiln::cli
