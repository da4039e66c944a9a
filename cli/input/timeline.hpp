#pragma once

#include <cstdint>

#include "input/clip.hpp"

namespace kiln::cli {

struct FrameTime {
  int64_t start = AV_NOPTS_VALUE;
  int64_t duration = 0;

  [[nodiscard]] int64_t end() const { return start + duration; }
};

// Seconds a frame. Unrelated images get the rate that FFmpeg gives them.
AVRational FramePeriodOf(const Clip& clip);

// Turns a clip's timestamps into times from its origin that always grow. Containers such as
// Matroska round them, so those that are within that rounding of the frame rate are put back on it.
class Timeline {
 public:
  // The first frame is expected at this timestamp, however far that is from the origin.
  explicit Timeline(const Clip& clip, int64_t first_stamp = 0);

  // Seconds a unit of the times that Place returns.
  [[nodiscard]] AVRational tick() const { return tick_; }
  [[nodiscard]] bool is_variable() const { return is_variable_; }
  [[nodiscard]] int64_t first_start() const { return first_start_; }

  // Takes each frame's timestamp in turn, whether known or not.
  FrameTime Place(FrameTime stamp);

 private:
  AVRational time_base_;
  AVRational tick_{};
  int64_t period_;
  int64_t rounding_ = 0;
  int64_t longest_gap_;
  int64_t origin_;
  int64_t first_start_ = 0;
  FrameTime last_;
  bool is_variable_ = false;
};

}  // namespace kiln::cli
