#pragma once

#include <memory>

#include "ffmpeg/demuxer.hpp"
#include "input/video_input.hpp"

namespace kiln::cli {

// Decodes with libavcodec.
std::unique_ptr<VideoInput> OpenForeignInput(std::unique_ptr<Demuxer> demuxer,
                                             const InputOptions& options, const Context& context);

// For options that give a raw layout.
std::unique_ptr<VideoInput> OpenRawInput(const InputOptions& options, const Context& context);

}  // namespace kiln::cli
