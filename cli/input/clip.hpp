#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ffmpeg/av.hpp"
#include "framekiln/movie.h"

namespace kiln::cli {

using Tags = std::map<std::string, std::string>;
// Each channel's KILN_SPEAKER value.
using Speakers = std::vector<uint8_t>;

struct SoundInfo {
  std::string codec;
  Speakers speakers;
  int sample_rate = 0;
  // What holds its samples without loss.
  kiln_sound_format format = KILN_SOUND_UNREADABLE;
  bool is_disabled = false;
  Tags tags;

  [[nodiscard]] bool is_readable() const { return format != KILN_SOUND_UNREADABLE; }
  [[nodiscard]] int channels() const { return static_cast<int>(speakers.size()); }
};

inline double ValueOf(const kiln_fraction& fraction) {
  return static_cast<double>(fraction.numerator) / std::max(fraction.denominator, 1U);
}

// How to show a clip's pictures, beyond their size and colour codes. kiln_movie_info explains each.
struct Presentation {
  uint32_t rotation = 0;
  bool is_mirrored = false;
  kiln_alpha_mode alpha_mode = KILN_ALPHA_STRAIGHT;
  kiln_aperture clean_aperture{};
  kiln_hdr_levels hdr{};
  double gamma = 0;
  std::string log_curve;
  std::vector<uint8_t> icc_profile;

  [[nodiscard]] bool is_turned() const { return rotation != 0 || is_mirrored; }

  // For when the pictures get other codes for their curve or their primaries.
  void DropCurves(bool has_new_transfer, bool has_new_primaries) {
    if (has_new_transfer || has_new_primaries) icc_profile.clear();
    if (!has_new_transfer) return;
    gamma = 0;
    log_curve.clear();
  }
};

// What an input says of itself.
struct Clip {
  std::string name;
  std::string container;
  std::string codec;
  // The format, size, colour and field order of the first picture in the range.
  kiln_picture shape{};
  // If not, the shape has the matrix that is assumed, or none where the samples are to be kept.
  bool states_matrix = true;
  bool is_linear_light = false;
  // 0/0 for unrelated images.
  uint32_t rate_numerator = 0;
  uint32_t rate_denominator = 0;
  // A pixel's width over its height. 0/1 if unknown.
  AVRational aspect{0, 1};

  // Of its frames' timestamps. 0/1 if they have none.
  AVRational time_base{0, 1};
  // When its first track starts, in microseconds.
  int64_t origin = 0;
  // A longer jump in time is a break in the timestamps, not a pause.
  int longest_gap_seconds = 3600;
  // For film that repeats fields to pass for video: the video's frame rate. Otherwise 0/1.
  AVRational pulldown_rate{0, 1};

  // Their times count these ticks a second, from the first frame.
  std::vector<kiln_timecode> timecodes;
  uint32_t timecode_ticks = 1;
  std::string reel;
  Tags tags;
  Tags video_tags;
  Presentation presentation;
  std::vector<SoundInfo> sound;
  // What no output holds, such as "subtitles".
  std::vector<std::string> extras;

  [[nodiscard]] double frame_rate() const {
    return rate_numerator != 0 ? static_cast<double>(rate_numerator) / rate_denominator : 0;
  }

  void AddExtra(const std::string& extra) {
    if (std::ranges::count(extras, extra) == 0) extras.push_back(extra);
  }

  // For a label that counts from the first frame, unless there is one already.
  void OfferTimecode(const std::string& label) {
    if (!timecodes.empty() || label.empty()) return;
    label.copy(timecodes.emplace_back().label, sizeof(kiln_timecode::label) - 1);
  }

  // Whether its clean aperture leaves out any of a picture of this size.
  [[nodiscard]] bool Crops(uint32_t width, uint32_t height) const {
    const auto is_less = [](const kiln_fraction& side, int64_t whole) {
      return side.numerator > 0 && side.numerator < whole * side.denominator;
    };
    return is_less(presentation.clean_aperture.width, width) ||
           is_less(presentation.clean_aperture.height, height);
  }
};

}  // namespace kiln::cli
