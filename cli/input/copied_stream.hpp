#pragma once

#include "input/video_input.hpp"

namespace kiln::cli {

// What a container must say of an input's frames, from the one in hand on, if they are copied into
// it: the user's labels, then those of the input's container, then the frame's own. Throws unless
// the input has a frame of one of the library's codecs, whose header can be read.
kiln_stream_info CopiedStreamOf(const VideoInput& input);

}  // namespace kiln::cli
