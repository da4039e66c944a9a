#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "av.hpp"
#include "framekiln/framekiln.h"

namespace kiln::cli {

using Tags = std::map<std::string, std::string>;

struct SoundInfo {
  int stream_index = 0;
  std::string codec;
  std::string layout;
  int channels = 0;
  int sample_rate = 0;
  // What holds its samples without loss. None if it cannot be decoded.
  AVCodecID pcm = AV_CODEC_ID_NONE;
  int disposition = 0;
  Tags tags;
};

// What an input says of itself.
struct Clip {
  std::string name;
  std::string container;
  std::string codec;
  // The format, size, colour and field order of its first picture.
  kiln_picture shape{};
  bool is_linear_light = false;
  // 0/0 for unrelated images.
  uint32_t rate_numerator = 0;
  uint32_t rate_denominator = 0;
  // A pixel's width over its height. 0/0 if unknown.
  uint32_t aspect_numerator = 0;
  uint32_t aspect_denominator = 0;

  // Of its frames' timestamps. 0/1 if they have none.
  AVRational time_base{0, 1};
  // When its first track starts, in microseconds.
  int64_t origin = 0;
  // A longer jump in time is a break in the timestamps, not a pause.
  int longest_gap_seconds = 3600;

  std::string timecode;
  Tags tags;
  Tags video_tags;
  // Rotation and HDR metadata, in libavformat's form.
  std::map<AVPacketSideDataType, std::vector<uint8_t>> side_data;
  std::vector<SoundInfo> sound;
  // What no output holds, such as "subtitles".
  std::vector<std::string> extras;

  [[nodiscard]] double frame_rate() const {
    return rate_numerator != 0 ? static_cast<double>(rate_numerator) / rate_denominator : 0;
  }
};

}  // namespace kiln::cli
