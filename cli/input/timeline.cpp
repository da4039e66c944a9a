#include "input/timeline.hpp"

#include <cstdlib>
#include <numeric>

namespace kiln::cli {
namespace {

// QuickTime counts a frame's ticks in 31 bits, and a frame may last for an hour.
constexpr int kMostTicksASecond = 500'000;
constexpr int kLeastTicksASecond = 10'000;
// No real timestamp comes near this, and sums of a few stay in range.
constexpr int64_t kLatestTick = INT64_MAX / 8;

}  // namespace

AVRational FramePeriodOf(const Clip& clip) {
  AVRational period{1, 25};
  if (clip.rate_numerator != 0)
    av_reduce(&period.num, &period.den, clip.rate_denominator, clip.rate_numerator, INT32_MAX);
  return period;
}

Timeline::Timeline(const Clip& clip, int64_t first_stamp) : time_base_(clip.time_base) {
  const AVRational period = FramePeriodOf(clip);
  const bool has_stamps = time_base_.num != 0;
  const bool is_exact = has_stamps && av_div_q(period, time_base_).den == 1;
  const int64_t for_both = std::lcm<int64_t>(period.den, time_base_.den);
  const int for_rate = period.den * std::max(kLeastTicksASecond / period.den, 1);
  tick_ = {1, for_both <= kMostTicksASecond ? static_cast<int>(for_both) : for_rate};
  const auto allow = [&](AVRational error) {
    rounding_ = std::max(rounding_, av_rescale_q_rnd(1, error, tick_, AV_ROUND_UP));
  };
  if (has_stamps && !is_exact) {
    allow(time_base_);
    // A standard rate may have been rounded to milliseconds before, by Matroska.
    if (period.num == 1 || period.num == 1001) allow({1, 1000});
  }
  // Film frames that are shown for two fields and for three start off their time, by up to a field
  // and a half where stamps count whole frames of video.
  if (clip.pulldown_rate.num != 0) allow(av_mul_q(period, {2, 3}));
  period_ = std::max<int64_t>(av_rescale_q(1, period, tick_), 1);
  longest_gap_ = std::min(int64_t{clip.longest_gap_seconds} * tick_.den, INT32_MAX - period_);
  origin_ = av_rescale_q(clip.origin, {1, AV_TIME_BASE}, tick_);
  first_start_ = av_rescale_q(first_stamp, time_base_, tick_);
}

FrameTime Timeline::Place(FrameTime stamp) {
  const bool is_first = last_.start == AV_NOPTS_VALUE;
  const auto in_ticks = [&](int64_t time) {
    return std::clamp(av_rescale_q(time, time_base_, tick_), -kLatestTick, kLatestTick);
  };
  FrameTime time{is_first ? first_start_ : last_.start + period_, period_};
  if (time_base_.num == 0 || stamp.start == AV_NOPTS_VALUE) return last_ = time;

  const int64_t start = in_ticks(stamp.start) - origin_;
  const int64_t offset = start - time.start;
  if (start <= (is_first ? first_start_ - 1 - rounding_ : last_.start) || offset > longest_gap_) {
    origin_ += offset;
  } else if (std::abs(offset) > rounding_) {
    time.start = start;
    is_variable_ = is_variable_ || !is_first;
  }
  const int64_t duration = std::min(in_ticks(stamp.duration), longest_gap_);
  if (duration > 0 && std::abs(duration - period_) > rounding_) time.duration = duration;
  if (is_first) first_start_ = time.start;
  return last_ = time;
}

}  // namespace kiln::cli
