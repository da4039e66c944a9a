// A muxer such as FFmpeg's writes whole packets of each track in the order of their times. Where
// the tracks' packets last for different times, the gaps between frames may not repeat for minutes,
// so no good clip shows them all. But the rule that makes them can be followed.
#pragma once

#include "movie/salvage/gap_pattern.hpp"

namespace kiln::movie {

class PacketOrder {
 public:
  // Nothing unless the rule gives every one of these patterns exactly.
  static std::optional<PacketOrder> Find(std::span<const StoredTrack> tracks,
                                         std::span<const GapPattern> patterns);

  // The chunks that fill a gap of this size, given the tracks' leads before it. Their offsets count
  // from its start, and the last one may pass its end.
  [[nodiscard]] std::vector<SoundChunk> Fill(uint64_t size, std::vector<double> leads) const;

 private:
  struct Packet {
    int64_t samples;
    uint64_t bytes;
    double seconds;
  };

  std::vector<Packet> packets_;  // By track.
};

}  // namespace kiln::movie
