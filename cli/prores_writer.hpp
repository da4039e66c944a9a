#pragma once

#include <memory>
#include <string>

#include "coded_stream.hpp"
#include "picture_output.hpp"

namespace kiln::cli {

// QuickTime, MXF or Matroska.
bool IsMovieFormat(const std::string& format);
// Those, or bare frames back to back.
bool IsProresFormat(const std::string& format);

// The container takes its labels from the first frame, so the two agree. Fails for what the
// container would get wrong.
std::unique_ptr<CodedWriter> WriteProres(const OutputOptions& output, const Clip& clip,
                                         kiln_profile profile, CodedFrame first_frame);

}  // namespace kiln::cli
