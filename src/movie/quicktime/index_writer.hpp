// The atoms that say where a recording's samples are: `moov` for all, and `moof` for some.
#pragma once

#include <deque>

#include "movie/labels.hpp"
#include "movie/quicktime/timecode_track.hpp"

namespace kiln::movie {

// What has been written of a track.
struct WrittenSamples {
  struct Chunk {
    uint64_t offset;
    uint32_t samples;
  };
  struct Durations {
    uint32_t count;
    uint32_t duration;
  };

  void AddDuration(uint32_t duration, uint32_t samples = 1);
  void ReplaceLastDuration(uint32_t duration);

  uint64_t count = 0;
  int64_t length = 0;
  uint32_t common_size = 0;  // Or else each has one of `sizes`.
  std::deque<uint32_t> sizes;
  std::deque<Durations> durations;
  std::deque<Chunk> chunks;
};

// Tracks are numbered from 1 in this order.
struct WrittenMovie {
  int64_t start = 0;  // Of the first frame.
  WrittenSamples video;
  std::vector<WrittenSamples> sound;
  std::optional<TimecodeSamples> timecode;
  uint64_t timecode_offset = 0;
};

// With `awaits_fragments`, it is the index of a recording whose frames and sound are yet to come.
void WriteIndex(const Labels& labels, const WrittenMovie& movie, bool awaits_fragments,
                AtomWriter& out);

// Samples of one track that lie back to back.
struct FragmentPart {
  uint32_t track_id;
  uint64_t offset;
  int64_t start;
  std::vector<FragmentRun::Row> samples;
};

void WriteFragment(uint32_t number, std::span<const FragmentPart> parts, AtomWriter& out);

}  // namespace kiln::movie
