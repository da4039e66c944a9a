#pragma once

#include "movie/reader.hpp"

namespace kiln::movie {

// By the first eight bytes. MP4 files pass too.
bool IsQuickTime(Bytes start);

std::unique_ptr<Reader> ReadQuickTime(const Source& source, const kiln_movie_options& options,
                                      Reader::StreamCheck check);

}  // namespace kiln::movie
