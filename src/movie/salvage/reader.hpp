// Reads what is left of a recording that has lost its index or its end.
#pragma once

#include "movie/reader.hpp"

namespace kiln::movie {

// As Reader::Open. `good` is null, or a clip of the same recorder, which is not needed afterwards.
std::unique_ptr<Reader> Salvage(const Source& source, const kiln_movie_options& options,
                                Reader::StreamCheck check, Reader* good);

}  // namespace kiln::movie
