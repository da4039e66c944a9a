#pragma once

#include <memory>

#include "video_input.hpp"

namespace kiln::cli {

// Decodes with the library. `clip` has what only the container knows.
std::unique_ptr<VideoInput> OpenCodedInput(std::unique_ptr<CodedReader> reader, Clip clip,
                                           const InputOptions& options, const Context& context);

// The planar format that holds a stream's samples as they are.
kiln_pixel_format NativeFormat(const kiln_stream_info& stream);

}  // namespace kiln::cli
