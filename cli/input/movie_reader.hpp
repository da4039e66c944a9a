#pragma once

#include "input/coded_reader.hpp"
#include "input/movie_file.hpp"

namespace kiln::cli {

// For a movie that has frames, and the file that it reads.
std::unique_ptr<CodedReader> ReadMovie(std::unique_ptr<InputFile> file,
                                       std::unique_ptr<MovieFile> movie, bool decodes_sound);

}  // namespace kiln::cli
