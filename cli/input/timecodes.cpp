#include "input/timecodes.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <tuple>

#include <fmt/format.h>

extern "C" {
#include <libavutil/timecode.h>
}

#include "framekiln/movie.hpp"

namespace kiln::cli {
namespace {

// Where a label's count of frames starts. A semicolon before it marks drop-frame counting.
constexpr size_t kFramesAt = 9;

// Hours, minutes, seconds and frames.
using LabelParts = std::array<int, 4>;

LabelParts PartsOf(const std::string& label) {
  LabelParts parts{};
  auto& [hours, minutes, seconds, frames] = parts;
  std::sscanf(label.c_str(), "%2d%*c%2d%*c%2d%*c%3d", &hours, &minutes, &seconds, &frames);
  return parts;
}

// How many labels there are between midnight and this one.
int64_t NumberOf(const LabelParts& parts, AVRational rate, bool drops_frames) {
  AVTimecode timecode{};
  av_timecode_init_from_components(&timecode, rate, drops_frames ? AV_TIMECODE_FLAG_DROPFRAME : 0,
                                   parts[0], parts[1], parts[2], parts[3], nullptr);
  return timecode.start;
}

}  // namespace

Timecodes::Timecodes(const Clip& clip, const Timeline& timeline, int64_t start)
    : video_rate_(av_inv_q(FramePeriodOf(clip))),
      stream_(Sized<kiln_stream_info>(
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

std::string Timecodes::At(int64_t time) const { return LabelIn(list_, time); }

std::string Timecodes::LabelIn(std::span<const kiln_timecode> runs, int64_t time) const {
  return TimecodeAt({.stream = &stream_,
                     .ticks_per_second = ticks_,
                     .timecode_count = static_cast<uint32_t>(runs.size()),
                     .timecodes = runs.data()},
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
  // Only 30 and its multiples can drop frames, and they do so in step with each other.
  const int labels_a_second = static_cast<int>(std::lround(1 / period));
  const double ratio = std::max(frames_a_label, 1 / frames_a_label);
  const bool may_drop = labels_a_second % 30 == 0 && std::abs(ratio - std::round(ratio)) < 0.01;
  const int frames = static_cast<int>(PartsOf(label).back() * frames_a_label + 0.1) + earlier;
  return fmt::format("{}{}{:02}", label.substr(0, kFramesAt - 1),
                     may_drop ? label[kFramesAt - 1] : ':', std::min(frames, labels_a_second - 1));
}

bool Timecodes::Jumps(int64_t start, int64_t end) const {
  return std::ranges::any_of(
      list_, [&](const kiln_timecode& run) { return run.start > start && run.start < end; });
}

AVRational Timecodes::RateOf(const kiln_timecode& run) const {
  AVRational rate = video_rate_;
  if (run.rate_numerator != 0)
    av_reduce(&rate.num, &rate.den, run.rate_numerator, run.rate_denominator, INT32_MAX);
  return rate;
}

// As if the run went on for a day, through midnight.
std::optional<int64_t> Timecodes::TimeIn(const kiln_timecode& run, const std::string& label) const {
  const AVRational rate = RateOf(run);
  const std::string first = LabelIn({&run, 1}, run.start - run.lead);
  const auto number = [&](const LabelParts& parts) {
    return NumberOf(parts, rate, first[kFramesAt - 1] != ':');
  };
  const int64_t day = number({24, 0, 0, 0});
  const int64_t labels = (number(PartsOf(label)) - number(PartsOf(first)) + day) % day;
  const int64_t time =
      run.start - run.lead +
      av_rescale_q_rnd(labels, av_inv_q(rate), {1, static_cast<int>(ticks_)}, AV_ROUND_UP);
  if (PartsOf(LabelIn({&run, 1}, time)) != PartsOf(label)) return std::nullopt;
  return time;
}

std::optional<int64_t> Timecodes::TimeOf(const std::string& label, int64_t from,
                                         RangeSide side) const {
  std::optional<int64_t> never;
  for (auto run = list_.begin(); run != list_.end(); ++run) {
    const std::optional<int64_t> exact = TimeIn(*run, label);
    if (!exact) continue;
    never = INT64_MAX;
    // Containers round times, so the library takes a label to start a quarter of a frame early.
    const auto slack =
        static_cast<int64_t>(ticks_ / (4 * std::max(av_q2d(RateOf(*run)), av_q2d(video_rate_))));
    const int64_t time = std::max(*exact, run->start);
    const int64_t jump = run + 1 != list_.end() ? (run + 1)->start : INT64_MAX;
    const bool is_in_run = side == RangeSide::kStart ? time + slack >= from && time + slack < jump
                                                     : time - slack > from && time - slack <= jump;
    if (is_in_run) return time - slack;
  }
  return never;
}

bool TrySetTimecode(const std::string& label, const Timeline& timeline, int64_t time, Clip& clip) {
  clip.timecodes.clear();
  clip.OfferTimecode(label);
  kiln_timecode& timecode = clip.timecodes.front();
  timecode.start = time - timeline.first_start();
  timecode.rate_numerator = clip.rate_numerator;
  timecode.rate_denominator = clip.rate_denominator;
  clip.timecode_ticks = timeline.tick().den;
  const std::string shown = Timecodes(clip, timeline, time).At(0);
  if (shown.empty() || PartsOf(shown) != PartsOf(label)) clip.timecodes.clear();
  return !clip.timecodes.empty();
}

void SetTimecode(const std::string& label, const Timeline& timeline, int64_t time, Clip& clip) {
  if (!TrySetTimecode(label, timeline, time, clip)) throw NoSuchTimecode("--timecode", label, clip);
}

void CarryTimecode(const Clip& clip, const Timeline& timeline, int64_t time, Clip& edit) {
  const Timecodes own(clip, timeline, time);
  if (own.list().empty()) return;
  edit.timecodes = own.list();
  edit.timecode_ticks = timeline.tick().den;
  const AVRational period = FramePeriodOf(clip);
  if (av_cmp_q(period, FramePeriodOf(edit)) == 0) return;

  for (kiln_timecode& run : edit.timecodes) {
    if (run.rate_numerator != 0) continue;
    run.rate_numerator = period.den;
    run.rate_denominator = period.num;
  }
  const Timecodes at_old_rate(edit, timeline, timeline.first_start());
  edit.timecodes.clear();
  for (const kiln_timecode& run : at_old_rate.list()) {
    // Of the runs that start before the first frame, only the last counts.
    if (run.start <= 0) edit.timecodes.clear();
    kiln_timecode& restated = edit.timecodes.emplace_back();
    restated.start = std::max<int64_t>(run.start, 0);
    at_old_rate.AtVideoRate(restated.start).copy(restated.label, sizeof restated.label - 1);
  }
}

FileError NoSuchTimecode(std::string_view option, const std::string& label, const Clip& clip) {
  return {clip.name, "{} {} does not exist in its counting, at {:.5g} frames a second", option,
          label, 1 / av_q2d(FramePeriodOf(clip))};
}

}  // namespace kiln::cli
