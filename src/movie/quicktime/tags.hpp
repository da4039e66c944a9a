// A movie's tags. The usual ones are atoms of its user data, and others are a list with keys.
#pragma once

#include "movie/labels.hpp"
#include "movie/quicktime/atoms.hpp"

namespace kiln::movie {

void ReadTags(const Atom& moov, Labels& labels);
std::string ReadTitle(const Atom& trak);

// In seconds since 1904, or 0. The headers hold this tag.
uint64_t CreationTimeOf(const Labels& labels);
void WriteTags(const Labels& labels, AtomWriter& out);
void WriteTitle(std::string_view title, AtomWriter& out);

// A text behind its length and its language. Writing cuts it to the 16 bits of that length.
std::string ReadShortText(const Atom& atom);
void WriteShortText(std::string_view text, AtomWriter& out);

}  // namespace kiln::movie
