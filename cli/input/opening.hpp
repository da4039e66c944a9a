#pragma once

#include "input/video_input.hpp"

namespace kiln::cli {

// Chooses who reads an input and who decodes it: the library where it can, and otherwise FFmpeg.
std::unique_ptr<VideoInput> OpenByContents(const InputOptions& options, Contexts& contexts);

}  // namespace kiln::cli
