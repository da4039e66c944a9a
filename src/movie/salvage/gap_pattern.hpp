#pragma once

#include <span>
#include <vector>

#include "movie/reader.hpp"
#include "movie/salvage/frame_scanner.hpp"

namespace kiln::movie {

// Chunks of sound share smaller divisors by chance.
inline constexpr int64_t kLeastPacketSamples = 16;

// A good clip's PCM track.
struct StoredTrack {
  PcmCoding coding;
  uint32_t sample_rate;
  uint64_t sample_bytes;
  // By how many seconds it starts after the first frame.
  double delay;
};

struct SoundChunk {
  uint32_t track;
  uint64_t offset;
  int64_t samples;

  bool operator==(const SoundChunk&) const = default;
};

// A gap between a good clip's frames, with the sound that its index puts there.
struct GapPattern {
  Gap gap;
  // In the order of the file, with offsets from the gap's start.
  std::vector<SoundChunk> chunks;
  // For each track, the seconds by which its earlier sound outlasts the earlier frames.
  std::vector<double> leads;
};

}  // namespace kiln::movie
