// Film on DVDs and in broadcasts is coded as 24 whole frames a second, with flags that show every
// other one for three fields, so that it passes for 30 or 60.
#pragma once

#include <deque>
#include <optional>

#include "ffmpeg/av.hpp"

namespace kiln::cli {

struct Pulldown {
  AVRational film_rate;
  AVRational video_rate;
};

// How many of a track's first packets tell. 0 for a codec that has no such flags.
size_t PacketsToFindPulldown(const AVCodecParameters& track);
std::optional<Pulldown> FindPulldown(const AVCodecParameters& track,
                                     const std::deque<AvOwner<AVPacket>>& packets);

}  // namespace kiln::cli
