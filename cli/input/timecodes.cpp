#include "input/timecodes.hpp"

#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include "framekiln/movie.hpp"

namespace kiln::cli {

Timecodes::Timecodes(const Clip& clip, const Timeline& timeline, int64_t start)
    : stream_(Sized<kiln_stream_info>(
          {.rate_numerator = clip.rate_numerator, .rate_denominator = clip.rate_denominator})),
      ticks_(timeline.tick().den),
      list_(clip.timecodes) {
  for (kiln_timecode& timecode : list_) {
    timecode.start =
        av_rescale(timecode.start, ticks_, clip.timecode_ticks) + timeline.first_start() - start;
    timecode.lead = av_rescale(timecode.lead, ticks_, clip.timecode_ticks);
    // Film's labels count the video that it passes for.
    if (timecode.rate_numerator != 0 || clip.pulldown_rate.num == 0) continue;
    timecode.rate_numerator = clip.pulldown_rate.num;
    timecode.rate_denominator = clip.pulldown_rate.den;
  }
  try {
    std::ignore = At(0);
  } catch (const Error&) {
    list_.clear();
  }
}

std::string Timecodes::At(int64_t time) const {
  return TimecodeAt({.stream = &stream_,
                     .ticks_per_second = ticks_,
                     .timecode_count = static_cast<uint32_t>(list_.size()),
                     .timecodes = list_.data()},
                    time);
}

std::string Timecodes::AtVideoRate(int64_t time) const {
  std::string label = At(time);
  if (label.empty() || list_.front().rate_numerator == 0 || stream_.rate_numerator == 0)
    return label;
  const double period = 1.0 * stream_.rate_denominator / stream_.rate_numerator;
  const double frames_a_label =
      list_.front().rate_denominator / period / list_.front().rate_numerator;
  if (std::abs(frames_a_label - 1) < 0.01) return label;
  // The frames before this one that have the same label tell how far into that it lies.
  int earlier = 0;
  while (earlier + 1 < std::lround(frames_a_label) &&
         At(time - std::llround((earlier + 1) * period * ticks_)) == label)
    ++earlier;
  constexpr size_t kFramesAt = 9;
  const bool is_multiple = std::abs(frames_a_label - std::round(frames_a_label)) < 0.01;
  return fmt::format(
      "{}{}{:02}", label.substr(0, kFramesAt - 1), is_multiple ? label[kFramesAt - 1] : ':',
      static_cast<int>(std::stoi(label.substr(kFramesAt)) * frames_a_label + 0.1) + earlier);
}

bool Timecodes::Jumps(int64_t start, int64_t end) const {
  return std::ranges::any_of(
      list_, [&](const kiln_timecode& run) { return run.start > start && run.start < end; });
}

}  // namespace kiln::cli
