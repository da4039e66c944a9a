// How a recorder puts PCM sound between its frames, as learnt from a good clip of its own.
//
// Nothing in the samples marks where a track's chunk starts, but a recorder repeats a few kinds of
// gap for ever. So each gap of the good clip is kept as a pattern, with the chunks that its index
// puts there:
//
//   frame | padding | track 1 | padding | track 2 | padding | frame
//         '------------------- a gap -----------------------'
//
// Padding that aligns what follows it varies with the size of the frame before. A pattern is
// therefore measured from the gap's start if sound always lies at the same distance from that, and
// otherwise from its end.
#pragma once

#include "movie/salvage/packet_order.hpp"

namespace kiln::movie {

class SoundLayout {
 public:
  // All the clip's sound is PCM.
  explicit SoundLayout(Reader& good);

  [[nodiscard]] const std::vector<StoredTrack>& tracks() const { return tracks_; }
  // Of tracks that have this many samples before a gap.
  [[nodiscard]] std::vector<double> LeadsAt(const Gap& gap, std::span<const int64_t> samples) const;
  // How many samples a track has before a gap, if it leads as it did in a pattern.
  [[nodiscard]] int64_t SamplesAt(const Gap& gap, uint32_t track, const GapPattern& pattern) const;

  // Of the patterns that fit a gap, the one with the nearest leads: those tell the place in a cycle
  // such as 1602, 1601, 1602, 1601, 1602. Where none fits, the nearest of all.
  [[nodiscard]] const GapPattern& Nearest(const Gap& gap, std::span<const double> leads) const;
  // The chunks of a gap after the first frame, with their offsets in the file. `pattern` is the
  // nearest, and `leads` is empty if they are not certain. Nothing if the gap is not as the
  // recorder would have left it.
  [[nodiscard]] std::optional<std::vector<SoundChunk>> Split(const Gap& gap,
                                                             const GapPattern& pattern,
                                                             std::span<const double> leads) const;
  // The same for the gap that ends with the first frame.
  [[nodiscard]] std::optional<std::vector<SoundChunk>> SplitFirst(const Gap& gap) const;
  [[nodiscard]] const GapPattern& first_pattern() const { return first_; }
  // Without patterns, only that one can be split.
  [[nodiscard]] bool has_patterns() const { return !patterns_.empty(); }

 private:
  GapPattern ReadPattern(Reader& good, const Gap& gap, std::vector<int64_t>& samples) const;
  void FindPadding(std::span<const GapPattern> gaps, uint64_t frame_alignment);
  void FindRounds();

  [[nodiscard]] uint64_t EndOf(const SoundChunk& chunk) const;
  [[nodiscard]] uint64_t BodyOf(const GapPattern& pattern) const;
  [[nodiscard]] bool IsRepeatOf(const GapPattern& pattern, std::span<const double> leads) const;
  [[nodiscard]] bool Fits(const GapPattern& pattern, const Gap& gap) const;
  [[nodiscard]] std::vector<SoundChunk> Placed(std::vector<SoundChunk> chunks, uint64_t origin,
                                               const Gap& gap) const;
  [[nodiscard]] std::optional<std::vector<SoundChunk>> SplitIntoRounds(const Gap& gap) const;
  [[nodiscard]] std::optional<std::vector<SoundChunk>> SplitIntoPackets(
      const Gap& gap, std::span<const double> leads) const;
  [[nodiscard]] std::vector<SoundChunk> SplitCut(const Gap& gap, const GapPattern& pattern) const;

  std::vector<StoredTrack> tracks_;
  double frame_seconds_;
  GapPattern first_;
  std::vector<GapPattern> patterns_;  // Only those with sound.

  bool counts_from_end_ = false;
  // The most bytes of a gap that its pattern's body may leave over.
  uint64_t most_padding_ = 0;
  // Of a gap's first chunk, where patterns count from the end. 0 if it is not certain.
  uint64_t alignment_ = 0;

  // Some recorders fill a gap with nothing but rounds, in which each track has as many samples.
  // Then gaps of other sizes can be split too. The order is empty for the rest.
  std::vector<uint32_t> round_order_;
  // What divides the samples of every chunk.
  int64_t round_unit_ = 0;
  uint64_t largest_gap_ = 0;
  // For gaps without padding that are not rounds.
  std::optional<PacketOrder> packet_order_;
};

}  // namespace kiln::movie
