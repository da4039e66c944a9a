// The tool's commands, and everything that its command line can say.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/video_input.hpp"
#include "output/encode_options.hpp"
#include "output/picture_output.hpp"
#include "support/messages.hpp"

namespace kiln::cli {

struct Options {
  kiln_context_options context{.backend = KILN_BACKEND_AUTO};
  InputOptions input;
  // For commands that take several: all of them, in the order given.
  std::vector<std::string> inputs;
  std::string second_input;
  OutputOptions output;
  EncodeOptions encode;
  std::optional<kiln_pixel_format> pixel_format;
  std::optional<double> min_psnr;
  bool json = false;
  bool per_frame = false;
  bool keeps_pictures_on_gpu = false;
  bool strict = false;
  bool quiet = false;
};

ExitStatus Encode(const Options& options);
ExitStatus Decode(const Options& options);
ExitStatus Copy(const Options& options);
ExitStatus Repair(const Options& options);
ExitStatus Info(const Options& options);
ExitStatus Verify(const Options& options);
ExitStatus Compare(const Options& options);
ExitStatus Quality(const Options& options);
ExitStatus Bench(const Options& options);
ExitStatus Devices(const Options& options);

}  // namespace kiln::cli
