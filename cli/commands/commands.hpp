// The tool's commands, and everything that its command line can say.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/video_input.hpp"
#include "output/picture_output.hpp"
#include "support/messages.hpp"

namespace kiln::cli {

struct EncodeOptions {
  uint64_t bytes_per_frame = 0;
  double bits_per_second = 0;
  std::optional<kiln_chroma> chroma;
  kiln_profile profile = KILN_PROFILE_UNKNOWN;
  std::optional<uint32_t> alpha_depth;
  std::optional<kiln_field_order> field_order;
  kiln_encoder_options encoder{};
  // None, 64 for all components, or 64 for luma and 64 for chroma.
  std::vector<uint8_t> weights;

  [[nodiscard]] bool AsksForProres() const {
    return profile != KILN_PROFILE_UNKNOWN || alpha_depth || field_order ||
           encoder.slice_width != 0 || encoder.flat_weights != 0 || !weights.empty();
  }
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
  bool strict = false;
  bool quiet = false;
};

ExitStatus Encode(const Options& options);
ExitStatus Decode(const Options& options);
ExitStatus Info(const Options& options);
ExitStatus Verify(const Options& options);
ExitStatus Compare(const Options& options);
ExitStatus Quality(const Options& options);
ExitStatus Bench(const Options& options);
ExitStatus Devices(const Options& options);

}  // namespace kiln::cli
