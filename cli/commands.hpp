// The tool's commands, and everything that its command line can say.
#pragma once

#include <optional>
#include <string>

#include "messages.hpp"
#include "picture_output.hpp"
#include "video_input.hpp"

namespace kiln::cli {

struct EncodeOptions {
  uint64_t bytes_per_frame = 0;
  double bits_per_second = 0;
  std::optional<kiln_chroma> chroma;
  kiln_effort effort = KILN_EFFORT_DEFAULT;
};

struct Options {
  kiln_context_options context{.backend = KILN_BACKEND_AUTO};
  InputOptions input;
  std::string second_input;
  OutputOptions output;
  EncodeOptions encode;
  std::optional<kiln_pixel_format> pixel_format;
  std::optional<double> min_psnr;
  bool json = false;
  bool quiet = false;
};

ExitStatus Encode(const Options& options);
ExitStatus Decode(const Options& options);
ExitStatus Info(const Options& options);
ExitStatus Compare(const Options& options);
ExitStatus Quality(const Options& options);
ExitStatus Bench(const Options& options);
ExitStatus Devices(const Options& options);

}  // namespace kiln::cli
