// What the command line says of an input: which part to read, and what to take it for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "edits/edit_options.hpp"
#include "ffmpeg/container.hpp"
#include "input/lossy_link.hpp"

namespace kiln::cli {

// What --sound takes in place of a file's name.
inline constexpr std::string_view kNoSound = "none";

struct InputOptions {
  std::string path;
  // For an input that is nothing but pictures' samples.
  std::optional<RawLayout> raw;
  // The range. An input that is open has turned the three options after these into these two
  // numbers, except that a pipe finds the timecode of its end only when it comes to it.
  int64_t start = 0;
  int64_t frames = INT64_MAX;
  // The number of the first frame after the range.
  std::optional<int64_t> end;
  // Each stands in place of a number, unless it is empty.
  std::string start_timecode;
  std::string end_timecode;

  // Its known members override what the input says of itself.
  kiln_color color{};
  // The library checks its own decoders; this is for FFmpeg's.
  uint64_t max_pixels = uint64_t{8192} * 8192;
  // Replaces the input's timing, unless it is 0/1.
  AVRational frame_rate{0, 1};
  // Replaces the input's timecode, and labels the first frame of the range, unless it is empty.
  std::string timecode;
  // Empty for the input's own sound, kNoSound, or a file that starts with the input's first frame.
  std::string sound;

  // Files of coded frames that follow the input, and are read with it as one clip.
  std::vector<std::string> later_paths;
  // Whether the input is to be repaired, and for that a good clip of its recorder, or none.
  bool salvages = false;
  std::string like;

  // Without pictures, Skip passes through the frames, which can be counted or read as coded.
  bool reads_pictures = true;
  bool decodes_sound = false;
  bool reports_damage = true;
  // Whether an interrupt ends live input, instead of the program.
  bool is_recorded = false;
  // The input gives its own pictures; an EditedInput applies these.
  EditOptions edits;
  // Only for PyroWave.
  std::optional<LinkOptions> link;

  [[nodiscard]] bool has_sound_file() const { return !sound.empty() && sound != kNoSound; }
};

}  // namespace kiln::cli
