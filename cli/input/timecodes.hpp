// A clip's timecode on its way to an output. The library does the counting.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input/clip.hpp"
#include "input/timeline.hpp"
#include "support/messages.hpp"

namespace kiln::cli {

enum class RangeSide : uint8_t { kStart, kEnd };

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
  // The first time from `from` on at which a frame has this label, or INT64_MAX for never. The end
  // of a range lies after `from`, and may also be the label that a jump passes over first. Nothing
  // if there is no such label at this rate. The clip says whether frames are dropped, not the
  // label.
  [[nodiscard]] std::optional<int64_t> TimeOf(const std::string& label, int64_t from,
                                              RangeSide side) const;

 private:
  [[nodiscard]] std::string LabelIn(std::span<const kiln_timecode> runs, int64_t time) const;
  [[nodiscard]] std::optional<int64_t> TimeIn(const kiln_timecode& run,
                                              const std::string& label) const;
  [[nodiscard]] AVRational RateOf(const kiln_timecode& run) const;

  AVRational video_rate_;
  kiln_stream_info stream_;
  uint32_t ticks_;
  std::vector<kiln_timecode> list_;
};

// Replaces a clip's timecode with one that has this label at a time of the timeline.
// If its rate has no such label, the first leaves it with none and returns false, and the second
// throws.
bool TrySetTimecode(const std::string& label, const Timeline& timeline, int64_t time, Clip& clip);
void SetTimecode(const std::string& label, const Timeline& timeline, int64_t time, Clip& clip);

// Gives a clip's timecode to an edit of it, whose first frame lies at a time of the clip's
// timeline. If the edit has another frame rate, the labels count at that, from the same time of
// day.
void CarryTimecode(const Clip& clip, const Timeline& timeline, int64_t time, Clip& edit);

// The error for a label that the clip's frame rate does not have.
FileError NoSuchTimecode(std::string_view option, const std::string& label, const Clip& clip);

}  // namespace kiln::cli
