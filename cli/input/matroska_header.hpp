// What Matroska's header says, and libavformat passes over in some or all versions.
#pragma once

#include <string_view>

#include "input/clip.hpp"

namespace kiln::cli {

// 0 if it is not known, as when the file was written to a pipe.
uint64_t StatedMatroskaLength(std::string_view start);

// Sets the crop and the rotation of the track that libavformat has at this index.
void ReadMatroskaLabels(std::string_view start, int track_index, Clip& clip);

}  // namespace kiln::cli
