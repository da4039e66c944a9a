#pragma once

#include "av.hpp"

namespace kiln::cli {

// Whether a QuickTime or MP4 file asks players to show only a part of its pictures, which
// libavformat does not tell before FFmpeg 7.1. False for a pipe. Keeps the position.
bool HasCroppingAperture(AVIOContext& movie);

}  // namespace kiln::cli
