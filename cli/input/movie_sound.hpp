// Sound that the library finds in a QuickTime file, cut to the sample by its edit list.
#pragma once

#include "ffmpeg/sound_track.hpp"
#include "input/movie_file.hpp"

namespace kiln::cli {

AvOwner<AVPacket> NewPacket(size_t size);

Speakers SpeakersOf(const kiln_sound_track& track);

// What libavcodec needs to decode the packets of a PCM track.
AvOwner<AVCodecParameters> PcmParametersOf(const kiln_sound_track& track);

// `track` counts among the movie's sound. Both files must outlive it.
std::unique_ptr<SoundSource> OpenMovieSound(const MovieFile& movie, InputFile& file,
                                            uint32_t track);

}  // namespace kiln::cli
