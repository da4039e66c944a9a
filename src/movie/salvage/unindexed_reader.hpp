#pragma once

#include "movie/reader.hpp"

namespace kiln::movie {

// For a file of which only the samples are left. `good` may be null.
std::unique_ptr<Reader> SalvageWithoutIndex(const Source& source, Reader::StreamCheck check,
                                            Reader* good);

}  // namespace kiln::movie
