#pragma once

#include "movie/reader.hpp"

namespace kiln::movie {

// The format that holds samples of this coding. Only doubles lose anything.
kiln_sound_format FormatFor(const PcmCoding& coding);

// Reads as many stored values as fill `to` in that format. Returns false, having filled the rest
// with silence, if the file ends first.
bool ReadPcm(const Source& source, uint64_t offset, const PcmCoding& coding, MutableBytes to);

}  // namespace kiln::movie
