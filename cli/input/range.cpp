#include "input/range.hpp"

#include "support/sequence.hpp"

namespace kiln::cli {
namespace {

// It drops frames if the user's label does.
Clip CountingFromZero(Clip clip, const std::string& label) {
  clip.timecodes.clear();
  clip.OfferTimecode(label.find(';') != std::string::npos ? "00:00:00;00" : "00:00:00:00");
  return clip;
}

}  // namespace

TimecodeMark::TimecodeMark(RangeSide side, std::string label, const Clip& clip,
                           const Timeline& timeline, int64_t from)
    : option_(side == RangeSide::kStart ? "--start" : "--end"),
      label_(std::move(label)),
      name_(clip.name),
      is_stated_(!Timecodes(clip, timeline, 0).list().empty()),
      timecodes_(is_stated_ ? clip : CountingFromZero(clip, label_), timeline, 0),
      from_(from) {
  const std::optional<int64_t> time = timecodes_.TimeOf(label_, from, side);
  if (!time) throw NoSuchTimecode(option_, label_, clip);
  time_ = *time;
}

FileError TimecodeMark::Missed(FrameTime last) const {
  return {name_,
          "{} {} is outside the frames from {} to {}{}{}",
          option_,
          label_,
          timecodes_.At(from_),
          timecodes_.At(last.start),
          timecodes_.Jumps(from_, last.end()) ? ", or in one of their jumps" : "",
          is_stated_ ? "" : "; it has no timecode, and so counts from zero"};
}

void CheckImageNumbers(const InputOptions& options) {
  const bool has_numbers = options.start > 0 || options.end;
  if (!has_numbers || !NamesNumberedImages(options.path)) return;
  const SequenceNumbers numbers = FindSequence(options.path);
  const int first = numbers.first;
  const int count = numbers.count;
  const auto refuse = [&](const char* option, int64_t number) {
    throw FileError(options.path,
                    "has only {}, and {} counts them from 0, not by the numbers in their names; "
                    "for {} give {} {}",
                    Count(count, "frame"), option,
                    NumberedPath(options.path, static_cast<int>(number)), option, number - first);
  };
  const int64_t after_last = int64_t{first} + count;
  if (options.start >= std::max(first, count) && options.start < after_last)
    refuse("--start", options.start);
  // An end may lie past the last frame, so it is wrong only where no name could be a frame's
  // number.
  if (options.end && first > count && *options.end > first && *options.end <= after_last)
    refuse("--end", *options.end);
}

}  // namespace kiln::cli
