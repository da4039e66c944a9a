#include "output/coded_writer.hpp"

#include "output/container_writer.hpp"
#include "output/movie_writer.hpp"

namespace kiln::cli {

std::unique_ptr<CodedWriter> CodedWriter::Open(const WriterJob& job, const Context& context,
                                               CodedFrame first_frame, FrameTime first_time) {
  if (job.format == "null") return std::make_unique<CodedWriter>();
  const bool is_ffmpegs = job.format == "mxf" || job.format == "mkv";
  return is_ffmpegs ? WriteContainer(job, first_frame, first_time) : WriteMovie(job, context);
}

}  // namespace kiln::cli
