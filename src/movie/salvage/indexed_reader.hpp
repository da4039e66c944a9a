#pragma once

#include "movie/reader.hpp"

namespace kiln::movie {

// For a file whose index is there, but lists too much or too little.
std::unique_ptr<Reader> SalvageWithIndex(std::unique_ptr<Reader> index);

}  // namespace kiln::movie
