#pragma once

#include "movie/quicktime/atoms.hpp"
#include "movie/reader.hpp"

namespace kiln::movie {

struct SoundDescription {
  // `ticks` is its track's time scale.
  SoundDescription(const Atom& description, uint32_t ticks);

  // Its format, rate, channels, speakers and codec.
  kiln_sound_track facts{};
  std::optional<PcmCoding> pcm;
  // Old compressed tracks list each instant as a sample, and state their packets here instead.
  uint32_t samples_per_packet = 0;
  uint32_t bytes_per_packet = 0;
};

void WriteSoundDescription(const kiln_sound_track& track, AtomWriter& out);

}  // namespace kiln::movie
