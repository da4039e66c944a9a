#pragma once

#include "output/coded_writer.hpp"

namespace kiln::cli {

// ProRes in MXF or Matroska, through libavformat. Fails for what the container would get wrong.
std::unique_ptr<CodedWriter> WriteContainer(const WriterJob& job, CodedFrame first_frame,
                                            FrameTime first_time);

}  // namespace kiln::cli
