#pragma once

#include <memory>

#include "ffmpeg/demuxer.hpp"
#include "input/coded_reader.hpp"

namespace kiln::cli {

// ProRes that libavformat finds: in MXF, in Matroska, or in QuickTime that comes through a pipe.
// With `salvages`, a file that is cut off just ends there.
std::unique_ptr<CodedReader> ReadContainer(std::unique_ptr<Demuxer> demuxer, bool salvages);

}  // namespace kiln::cli
