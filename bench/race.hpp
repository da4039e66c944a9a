#pragma once

#include <string>

#include "framekiln/framekiln.hpp"

namespace kiln::bench {

struct Settings {
  kiln_context_options context{};
  kiln_encoder_options encoder{};
  kiln_pixel_format format = 0;  // 0 for the stream's own.
  size_t budget = 0;             // 0 for the profile's, or 400 kB at 1080p and 1.2 MB at 4K.
  int frames = 200;
  double pace = 0;  // Frames a second, or 0 for back to back.
  bool registers_memory = false;
  bool uses_images = false;
  bool times_frames_in_flight = false;
  bool times_start_up = false;
  kiln_profile profile = KILN_PROFILE_UNKNOWN;
  bool decodes_source = false;
  bool times_scrubbing = false;
  std::string upstream;
  std::string ffmpeg;
  std::string other_decoder;
};

// Times every contender on the first picture of a file, and prints the results.
void Race(const std::string& path, Settings settings);

}  // namespace kiln::bench
