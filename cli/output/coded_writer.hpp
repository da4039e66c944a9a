// Files of frames that the library has encoded, whatever their container.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/coded_reader.hpp"
#include "input/timecodes.hpp"
#include "output/picture_output.hpp"

namespace kiln::cli {

// `format` is as --format names it. The first three are the containers that hold sound.
inline bool IsMovieFormat(const std::string& format) {
  return format == "mov" || format == "mxf" || format == "mkv";
}
inline bool IsProresFormat(const std::string& format) {
  return IsMovieFormat(format) || format == "icpf";
}

// What an output is to hold beside its frames.
struct WriterJob {
  const OutputOptions& output;
  std::string format;
  const Clip& clip;
  // The encoder's, or that of the frames to be copied.
  kiln_stream_info stream;
  // Frames' times count in these, from the output's start, as do the timecodes.
  AVRational tick;
  const Timecodes& timecodes;
  // Frames that are copied may be damaged, and the stream's colour holds over theirs.
  bool is_copy = false;
};

// By itself it writes nothing.
class CodedWriter {
 public:
  // The one for the job's format. It takes its labels from the first frame, but does not write it.
  static std::unique_ptr<CodedWriter> Open(const WriterJob& job, const Context& context,
                                           CodedFrame first_frame, FrameTime first_time);
  virtual ~CodedWriter() = default;
  virtual void Write(CodedFrame /*frame*/, FrameTime /*time*/) {}
  virtual void WriteSound(const SoundChunk& /*sound*/) {}
  virtual void Finish() {}
};

}  // namespace kiln::cli
