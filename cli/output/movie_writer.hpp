#pragma once

#include "output/coded_writer.hpp"

namespace kiln::cli {

// QuickTime, PWV1 or bare frames, through the library.
std::unique_ptr<CodedWriter> WriteMovie(const WriterJob& job, const Context& context);

}  // namespace kiln::cli
