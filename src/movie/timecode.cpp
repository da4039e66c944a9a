#include "movie/timecode.hpp"

#include <cstdio>
#include <span>
#include <string>

#include "base/error.hpp"

namespace kiln::movie {
namespace {

// Drop-frame counting skips this many labels at the start of each minute but every tenth.
int64_t SkippedEachMinute(const Counting& counting) {
  return counting.drops_frames ? counting.labels_per_second() / 15 : 0;
}

int64_t NumberOfMinute(const Counting& counting, int64_t minutes) {
  return 60 * minutes * counting.labels_per_second() -
         SkippedEachMinute(counting) * (minutes - minutes / 10);
}

}  // namespace

bool Counting::IsPossible() const {
  if (rate.numerator == 0 || rate.denominator == 0) return false;
  const int64_t labels = labels_per_second();
  return labels >= 1 && labels <= UINT8_MAX && (!drops_frames || labels % 30 == 0);
}

int64_t Counting::Wrapped(int64_t number) const {
  const int64_t day = NumberOfMinute(*this, 24 * 60);
  return (number % day + day) % day;
}

kiln_timecode Counting::LabelOf(int64_t number) const {
  number = Wrapped(number);
  const int64_t labels = labels_per_second();
  const int64_t skipped = SkippedEachMinute(*this);
  const int64_t ten_minutes = NumberOfMinute(*this, 10);
  const int64_t minutes =
      number / ten_minutes * 10 + (number % ten_minutes - skipped) / (60 * labels - skipped);
  const int64_t in_minute = number - NumberOfMinute(*this, minutes);
  kiln_timecode timecode{.rate_numerator = rate.numerator, .rate_denominator = rate.denominator};
  std::snprintf(timecode.label, sizeof timecode.label, "%02d:%02d:%02d%c%02d",
                static_cast<uint8_t>(minutes / 60), static_cast<uint8_t>(minutes % 60),
                static_cast<uint8_t>(in_minute / labels % 60), drops_frames ? ';' : ':',
                static_cast<uint8_t>(in_minute % labels));
  return timecode;
}

TimecodeRun TimecodeRun::Of(const kiln_timecode& timecode, const kiln_stream_info& video) {
  const std::string label(timecode.label, std::ranges::find(timecode.label, 0));
  unsigned hours = 0;
  unsigned minutes = 0;
  unsigned seconds = 0;
  unsigned frames = 0;
  char separator[2] = {};
  int length = -1;
  std::sscanf(label.c_str(), "%2u%*1[:;]%2u%*1[:;]%2u%1[:;.,]%3u%n", &hours, &minutes, &seconds,
              separator, &frames, &length);
  RequireArgument(length == std::ssize(label) && hours < 100 && minutes < 60 && seconds < 60,
                  "the timecode is not like 01:00:00:00");

  const Rate stated{timecode.rate_numerator, timecode.rate_denominator};
  const Counting counting{stated.numerator != 0 ? stated : Rate::Of(video), separator[0] != ':'};
  RequireArgument(counting.IsPossible() && frames < counting.labels_per_second(), "the timecode ",
                  label, " does not exist at ", counting.rate.numerator, "/",
                  counting.rate.denominator, " frames a second");
  return {counting,
          NumberOfMinute(counting, 60 * hours + minutes) + seconds * counting.labels_per_second() +
              frames,
          Bounded(timecode.start), Bounded(timecode.lead)};
}

TimecodeRun TimecodeRun::From(int64_t time, uint32_t ticks_per_second, int64_t slack) const {
  const int64_t elapsed = lead + time - start;
  const int64_t labels =
      RescaleDown(elapsed + slack, uint64_t{counting.rate.denominator} * ticks_per_second,
                  counting.rate.numerator);
  const int64_t rest = elapsed - counting.rate.TicksFor(labels, ticks_per_second);
  return {counting, counting.Wrapped(number + labels), time, rest > slack ? Bounded(rest) : 0};
}

kiln_timecode TimecodeRun::ToTimecode() const {
  kiln_timecode timecode = counting.LabelOf(number);
  timecode.start = start;
  timecode.lead = lead;
  return timecode;
}

int64_t SlackFor(const kiln_stream_info& video, const Counting& counting,
                 uint32_t ticks_per_second) {
  return std::min(Rate::Of(video).TicksFor(1, ticks_per_second),
                  counting.rate.TicksFor(1, ticks_per_second)) /
         4;
}

TimecodeRun TimecodeAt(const kiln_movie_info& info, int64_t time) {
  const std::span runs(info.timecodes, info.timecode_count);
  const auto next = std::ranges::upper_bound(runs.subspan(1), time, {}, &kiln_timecode::start);
  const TimecodeRun run = TimecodeRun::Of(*std::prev(next), *info.stream);
  return run.From(Bounded(time), info.ticks_per_second,
                  SlackFor(*info.stream, run.counting, info.ticks_per_second));
}

}  // namespace kiln::movie
