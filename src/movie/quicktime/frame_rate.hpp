#pragma once

#include "movie/quicktime/track.hpp"
#include "movie/time.hpp"

namespace kiln::movie {

// QuickTime states no rate, only each frame's duration. This is the standard rate of which those
// are roundings, or else the rate of the commonest one.
Rate FrameRateOf(const Track& video);

}  // namespace kiln::movie
