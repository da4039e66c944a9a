#pragma once

#include <deque>

#include "ffmpeg/sound_track.hpp"

namespace kiln::cli {

// One sound track of clips that follow each other. Positions count samples from the join's start.
//
// A frame need not last for a whole number of samples, so the parts of one clip may have a sample
// more or less than their place in the join calls for. Sound that ends so near the right place is
// kept as it is, which gives back every sample of that clip. Any other is cut, or filled with
// silence. The place is always reckoned from the join's start, so errors do not add up.
class JoinedSound final : public SoundSource {
 public:
  explicit JoinedSound(const SoundInfo& info);

  // The track must last until EndPart, or else as long as this does. It has been started at
  // `start`, which counts its own samples.
  void BeginPart(SoundTrack& track, int64_t start);
  // Takes the part's sound before a position. Silence stands in for what it lacks before `filled`.
  void TakeUntil(int64_t position, int64_t filled);
  // The same for a frame that ends at a position, and may be its part's last.
  void TakeForFrame(int64_t end, bool is_followed);
  void EndPart(int64_t position);
  // Lets the last part's sound go on to its own end.
  void RunOut() { runs_out_ = true; }

  [[nodiscard]] int sample_rate() const override { return sample_rate_; }
  void SkipTo(int64_t /*position*/) override {}
  std::optional<CutPacket> Next() override;
  // Each part reports its own damage.
  [[nodiscard]] bool is_damaged() const override { return false; }

 private:
  // False if there are no bytes.
  bool Add(std::span<const uint8_t> bytes);

  int sample_rate_;
  int64_t sample_bytes_;
  SoundTrack* part_ = nullptr;
  int64_t shift_ = 0;  // From the join's positions to the part's.
  int64_t end_ = 0;
  bool runs_out_ = false;
  std::deque<CutPacket> waiting_;
};

}  // namespace kiln::cli
