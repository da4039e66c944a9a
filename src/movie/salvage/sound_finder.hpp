#pragma once

#include <deque>

#include "movie/salvage/sound_layout.hpp"

namespace kiln::movie {

// Turns the gaps of a file without an index into sound tracks that stay in step with its frames.
class SoundFinder {
 public:
  explicit SoundFinder(Reader& good);

  // Takes each gap in turn. False if it holds something that is neither sound nor padding.
  bool Add(const Gap& gap);

  // The position after the track's last sample so far.
  [[nodiscard]] int64_t end(uint32_t track) const;
  [[nodiscard]] SoundPiece PieceAt(uint32_t track, int64_t position) const;
  [[nodiscard]] const PcmCoding& CodingOf(uint32_t track) const {
    return layout_.tracks()[track].coding;
  }
  // Whether the gaps so far are mostly unlike the good clip's, or hold sound at another pace.
  [[nodiscard]] bool is_misled() const { return has_drifted_ || unknown_gaps_ > known_gaps_ + 1; }

 private:
  struct Piece {
    int64_t position;
    uint64_t offset;
    int64_t samples;
  };

  bool AddFirst(const Gap& gap);
  // Gives each track the lead, before a gap, that it had in a pattern.
  void StandAsIn(const GapPattern& pattern, const Gap& gap);
  void Append(const SoundChunk& chunk);

  SoundLayout layout_;
  std::vector<std::deque<Piece>> pieces_;
  // Where each track's next chunk belongs.
  std::vector<int64_t> positions_;
  bool has_lost_place_ = false;
  bool has_drifted_ = false;
  uint64_t known_gaps_ = 0;
  uint64_t unknown_gaps_ = 0;
};

}  // namespace kiln::movie
