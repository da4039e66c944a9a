#pragma once

#include "movie/quicktime/shown_samples.hpp"
#include "movie/quicktime/sound_description.hpp"

namespace kiln::movie {

// A sound track as its edit list plays it. Positions count samples from the movie's start.
class SoundReader {
 public:
  // A track that cannot be read is marked so, and spoils nothing else.
  explicit SoundReader(Track& track);

  // Applies the edit list to the samples that have been found, and returns the track's facts.
  kiln_sound_track Update();

  [[nodiscard]] const PcmCoding& coding() const { return *description_.pcm; }
  SoundPiece PieceAt(int64_t position);
  // The same without the edit list.
  SoundPiece MediaAt(int64_t position);
  kiln_movie_packet PacketAt(uint64_t index);

 private:
  [[nodiscard]] bool HasOneFormat() const;
  [[nodiscard]] int64_t InSamples(int64_t ticks) const;

  Track& track_;
  SoundDescription description_;
  uint32_t group_ = 1;  // The samples of the table that make one packet.
  std::vector<Edit> edits_;
  ShownSamples packets_;
};

}  // namespace kiln::movie
