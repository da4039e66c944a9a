// A timecode track has few samples. Each is the number of the label at its start, from which the
// labels count on for as long as it lasts.
#pragma once

#include "movie/labels.hpp"
#include "movie/quicktime/shown_samples.hpp"
#include "movie/timecode.hpp"

namespace kiln::movie {

// Sets the labels' timecodes and reel, for the frames that are shown. The labels have the video's
// ticks and rate. A track that is broken gives none.
void ReadTimecode(Track& track, const ShownSamples& frames, Labels& labels);

// A movie's timecode as samples and edits, in the movie's ticks.
struct TimecodeSamples {
  // For frames from `start` to `end`.
  TimecodeSamples(const Labels& labels, int64_t start, int64_t end);

  Counting counting;
  AtomWriter numbers;
  std::vector<uint32_t> durations;
  std::vector<Edit> edits;

 private:
  void Add(const TimecodeRun& run, int64_t end, uint32_t ticks_per_second);

  int64_t media_end_ = 0;
};

void WriteTimecodeDescription(const Counting& counting, std::string_view reel, AtomWriter& out);
void WriteTimecodeHeader(AtomWriter& out);

}  // namespace kiln::movie
