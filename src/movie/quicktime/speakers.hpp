// The `chan` atom, which names each channel's speaker in Core Audio's terms.
#pragma once

#include "movie/quicktime/atoms.hpp"

namespace kiln::movie {

// Sets the speakers of a track whose channels are known.
void ReadSpeakers(const Atom& chan, kiln_sound_track& track);
// Writes nothing if no speaker is known.
void WriteSpeakers(const kiln_sound_track& track, AtomWriter& out);

}  // namespace kiln::movie
