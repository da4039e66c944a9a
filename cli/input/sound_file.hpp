// The sound of a file other than the video's, such as a WAV.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "ffmpeg/sound_track.hpp"

namespace kiln::cli {

// Every track of the file, all of them readable. Each reads the file as its samples are taken.
struct SoundFile {
  std::vector<SoundInfo> infos;
  std::deque<SoundTrack> tracks;
};

// The sound starts `delay` microseconds into its tracks. Throws if there is none.
SoundFile OpenSoundFile(const std::string& path, int64_t delay);

}  // namespace kiln::cli
