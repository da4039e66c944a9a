#include "movie/salvage/sound_finder.hpp"

#include <algorithm>
#include <cmath>

#include "movie/time.hpp"

namespace kiln::movie {
namespace {

// Sound that is further than this from every place that it had in the good clip is out of step.
constexpr double kMostSecondsAdrift = 0.1;

}  // namespace

SoundFinder::SoundFinder(Reader& good)
    : layout_(good), pieces_(layout_.tracks().size()), positions_(pieces_.size()) {}

bool SoundFinder::Add(const Gap& gap) {
  if (gap.frames_before == 0) return gap.ending != Gap::kFrame || AddFirst(gap);
  if (gap.size == 0) return true;
  if (!layout_.has_patterns()) return false;

  const std::vector<double> leads = layout_.LeadsAt(gap, positions_);
  const GapPattern& pattern = layout_.Nearest(gap, leads);
  const std::optional<std::vector<SoundChunk>> chunks =
      layout_.Split(gap, pattern, has_lost_place_ ? std::span<const double>() : leads);
  if (!chunks) {
    ++unknown_gaps_;
    has_lost_place_ = true;
    return false;
  }
  if (chunks->empty()) return true;
  const bool is_in_step = std::ranges::equal(leads, pattern.leads, [](double ours, double usual) {
    return std::abs(ours - usual) <= kMostSecondsAdrift;
  });
  // No sound is due at such a time, so these bytes are the start of something else.
  if (gap.ending == Gap::kEndOfFile && (!is_in_step || has_lost_place_)) return false;

  // Frames or sound have been lost, and only the place of this gap among the frames is certain.
  if (has_lost_place_ || (!is_in_step && !gap.is_last())) {
    // Sound from a device of its own may well start at another time in each clip.
    has_drifted_ = has_drifted_ || (!has_lost_place_ && known_gaps_ > 0);
    has_lost_place_ = false;
    StandAsIn(pattern, gap);
  }
  ++known_gaps_;
  for (const SoundChunk& chunk : *chunks) Append(chunk);
  return true;
}

bool SoundFinder::AddFirst(const Gap& gap) {
  StandAsIn(layout_.first_pattern(), gap);
  const std::optional<std::vector<SoundChunk>> chunks = layout_.SplitFirst(gap);
  has_lost_place_ = !chunks;
  if (!chunks) return false;
  for (const SoundChunk& chunk : *chunks) Append(chunk);
  return true;
}

void SoundFinder::StandAsIn(const GapPattern& pattern, const Gap& gap) {
  for (uint32_t track = 0; track < positions_.size(); ++track)
    positions_[track] = layout_.SamplesAt(gap, track, pattern);
}

// Earlier sound may have been read already, so it holds where the two overlap.
void SoundFinder::Append(const SoundChunk& chunk) {
  int64_t& position = positions_[chunk.track];
  const int64_t overlap = std::max<int64_t>(end(chunk.track) - position, 0);
  if (overlap < chunk.samples) {
    const uint64_t skipped =
        static_cast<uint64_t>(overlap) * layout_.tracks()[chunk.track].sample_bytes;
    pieces_[chunk.track].push_back(
        {position + overlap, chunk.offset + skipped, chunk.samples - overlap});
  }
  position += chunk.samples;
}

int64_t SoundFinder::end(uint32_t track) const {
  return pieces_[track].empty() ? 0
                                : pieces_[track].back().position + pieces_[track].back().samples;
}

SoundPiece SoundFinder::PieceAt(uint32_t track, int64_t position) const {
  const std::deque<Piece>& pieces = pieces_[track];
  const auto piece = std::ranges::upper_bound(
      pieces, position, {}, [](const Piece& each) { return each.position + each.samples; });
  if (piece == pieces.end()) return {std::nullopt, kForever};
  const int64_t within = position - piece->position;
  if (within < 0) return {std::nullopt, -within};
  return {piece->offset + static_cast<uint64_t>(within) * layout_.tracks()[track].sample_bytes,
          piece->samples - within};
}

}  // namespace kiln::movie
