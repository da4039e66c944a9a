#pragma once

#include <memory>

#include "video_input.hpp"

namespace kiln::cli {

// Decodes with the library.
std::unique_ptr<VideoInput> OpenCodedInput(std::unique_ptr<CodedReader> reader,
                                           const InputOptions& options, const Context& context);

// A stream's pictures, in the planar format that holds their samples as they are.
kiln_picture ShapeOf(const kiln_stream_info& stream);

}  // namespace kiln::cli
