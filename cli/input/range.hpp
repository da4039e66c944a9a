// The ends of a range, where the user has not given them as plain numbers of frames.
#pragma once

#include <string>

#include "input/input_options.hpp"
#include "input/timecodes.hpp"
#include "support/messages.hpp"

namespace kiln::cli {

// A timecode's place in a clip. A clip that has no timecode counts from 00:00:00:00.
class TimecodeMark {
 public:
  // The search starts at the frame of this time, since a clip with jumps may repeat a label. Throws
  // if the clip's way of counting has no such label.
  TimecodeMark(RangeSide side, std::string label, const Clip& clip, const Timeline& timeline,
               int64_t from);

  [[nodiscard]] bool IsReachedAt(int64_t time) const { return time >= time_; }
  // The error for a clip that has ended with this frame before the mark was reached.
  [[nodiscard]] FileError Missed(FrameTime last) const;

 private:
  const char* option_;
  std::string label_;
  std::string name_;
  bool is_stated_;
  Timecodes timecodes_;
  int64_t from_;
  int64_t time_;
};

// Refuses a --start or an --end that makes sense only as the number in an image's name.
void CheckImageNumbers(const InputOptions& options);

}  // namespace kiln::cli
