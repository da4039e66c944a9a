#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "framekiln/movie.h"

namespace kiln::movie {

inline constexpr uint32_t kMaxTracks = 1024;
inline constexpr uint32_t kMaxChannels = 1024;
inline constexpr uint32_t kMaxSampleRate = 1 << 24;
// For any one text or ICC profile.
inline constexpr size_t kMaxLabelBytes = size_t{16} << 20;

// A kiln_movie_info that owns what it points to.
class Labels {
 public:
  Labels() = default;
  // Checks and copies what a recorder's caller gave.
  Labels(const kiln_movie_info& callers, const kiln_stream_info& its_stream);
  Labels(const Labels&) = delete;
  Labels& operator=(const Labels&) = delete;

  // Takes all that other labels have, and needs them no longer.
  void CopyFrom(const Labels& other);
  // Returns a copy that lives as long as this does.
  const char* Keep(std::string text);
  // With the pointers and counts of the members below.
  [[nodiscard]] kiln_movie_info View() const;

  kiln_movie_info info{.log_curve = "", .reel = "", .title = ""};
  kiln_stream_info stream{};
  kiln_stream_info declared{};
  std::vector<uint8_t> icc_profile;
  std::vector<kiln_timecode> timecodes;
  std::vector<kiln_tag> tags;
  std::vector<kiln_sound_track> sound;

 private:
  void KeepTexts();

  std::deque<std::string> texts_;
};

// Of one channel.
constexpr uint32_t BytesOf(kiln_sound_format format) {
  return format == KILN_SOUND_S16 ? 2 : format == KILN_SOUND_S24 ? 3 : 4;
}

}  // namespace kiln::movie
