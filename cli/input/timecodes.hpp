// A clip's timecode on its way to an output. The library does the counting.
#pragma once

#include <string>
#include <vector>

#include "input/clip.hpp"
#include "input/timeline.hpp"

namespace kiln::cli {

class Timecodes {
 public:
  // For an output that starts at this time of the timeline. There are none if the clip's label does
  // not suit its frame rate.
  Timecodes(const Clip& clip, const Timeline& timeline, int64_t start);

  // In the timeline's ticks, from the output's start.
  [[nodiscard]] const std::vector<kiln_timecode>& list() const { return list_; }
  // Both are empty if there is none. The second counts at the video's rate, for containers whose
  // timecode can have no other.
  [[nodiscard]] std::string At(int64_t time) const;
  [[nodiscard]] std::string AtVideoRate(int64_t time) const;
  // Whether it does anything but count on between two times.
  [[nodiscard]] bool Jumps(int64_t start, int64_t end) const;

 private:
  kiln_stream_info stream_;
  uint32_t ticks_;
  std::vector<kiln_timecode> list_;
};

}  // namespace kiln::cli
