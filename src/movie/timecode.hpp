// SMPTE timecode: labels of hours, minutes, seconds and frames, and the numbers behind them.
#pragma once

#include <string_view>

#include "framekiln/movie.h"
#include "movie/time.hpp"

namespace kiln::movie {

// A way of labelling frames. Numbers count them from midnight, and wrap round after a day.
struct Counting {
  Rate rate;
  bool drops_frames;

  // 30 at 29.97.
  [[nodiscard]] int64_t labels_per_second() const {
    return Rescale(1, rate.denominator, rate.numerator);
  }
  [[nodiscard]] bool IsPossible() const;
  [[nodiscard]] int64_t Wrapped(int64_t number) const;
  // Its times are zero.
  [[nodiscard]] kiln_timecode LabelOf(int64_t number) const;

  bool operator==(const Counting&) const = default;
};

// A kiln_timecode as numbers.
struct TimecodeRun {
  // Refuses a label that is malformed, or that its rate does not have.
  static TimecodeRun Of(const kiln_timecode& timecode, const kiln_stream_info& video);

  // The same run from another time on, with the label that is current then and the least lead.
  // Containers round times, so a label counts as begun `slack` ticks early.
  [[nodiscard]] TimecodeRun From(int64_t time, uint32_t ticks_per_second, int64_t slack) const;
  [[nodiscard]] kiln_timecode ToTimecode() const;

  Counting counting;
  int64_t number;
  int64_t start;
  int64_t lead;
};

// A quarter of a frame or of a label, whichever is shorter.
int64_t SlackFor(const kiln_stream_info& video, const Counting& counting,
                 uint32_t ticks_per_second);

// Of a movie that has timecode. Before its first run starts, that one counts backwards.
TimecodeRun TimecodeAt(const kiln_movie_info& info, int64_t time);

}  // namespace kiln::movie
