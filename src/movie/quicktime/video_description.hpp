// What a video track says of its pictures: size, profile, colour, fields, aspect and orientation.
#pragma once

#include "movie/labels.hpp"
#include "movie/quicktime/track.hpp"

namespace kiln::movie {

// KILN_PROFILE_UNKNOWN for another codec.
kiln_profile ProfileOf(const Atom& description);

// What the container alone says. `otherwise` is the field order to give where it states none.
kiln_stream_info ReadStream(const Track& video, const Atom& description,
                            kiln_field_order otherwise = KILN_PROGRESSIVE);
// Those that a kiln_stream_info has no place for.
void ReadPictureLabels(const Track& video, Labels& labels);

void WriteVideoDescription(const Labels& labels, AtomWriter& out);
void WriteVideoHeader(const Labels& labels, AtomWriter& out);
// The end of a `tkhd` atom: the matrix, and the size on the screen.
void WritePlacement(const Labels& labels, AtomWriter& out);

}  // namespace kiln::movie
