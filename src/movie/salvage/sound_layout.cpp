#include "movie/salvage/sound_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/math.hpp"
#include "movie/time.hpp"

namespace kiln::movie {
namespace {

// Enough for many chunks of a second, and for every cycle of NTSC's rates with the usual packets.
constexpr uint64_t kFramesToLearnFrom = 1000;
// These bound the work on a good clip that is not.
constexpr size_t kMostGaps = 4 * kFramesToLearnFrom;
constexpr size_t kMostChunksAGap = 1024;
// A file's header varies by up to this much with the clip's name and tags.
constexpr uint64_t kHeaderSlackBytes = 1024;
// Offsets share smaller powers of two by chance.
constexpr uint64_t kLeastAlignment = 64;
// A chunk's length varies by this much where a frame does not last for whole samples.
constexpr int64_t kRoundingSamples = 1;

// The largest power of two that divides all the numbers whose bits these are.
uint64_t LowestBit(uint64_t bits) { return bits & (~bits + 1); }

double Distance(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [](double x, double y) { return std::abs(x - y); });
}

}  // namespace

SoundLayout::SoundLayout(Reader& good) {
  const Labels& labels = good.labels();
  const Rate rate = Rate::Of(labels.stream);
  frame_seconds_ = 1.0 * rate.denominator / rate.numerator;
  const double video_start =
      static_cast<double>(good.Frame(0).time.start) / labels.info.ticks_per_second;
  for (const kiln_sound_track& track : labels.sound) {
    const PcmCoding coding = good.CodingOf(static_cast<uint32_t>(tracks_.size()));
    tracks_.push_back({coding, track.sample_rate, uint64_t{coding.bytes} * track.channels,
                       static_cast<double>(track.start) / track.sample_rate - video_start});
  }

  first_.leads.resize(tracks_.size());
  FrameScanner scanner(good.source(), 0);
  std::vector<int64_t> samples(tracks_.size());
  std::vector<GapPattern> gaps;
  uint64_t frame_offset_bits = 0;
  for (size_t count = 0; count < kMostGaps; ++count) {
    const Gap gap = scanner.Next();
    GapPattern pattern = ReadPattern(good, gap, samples);
    if (gap.ending == Gap::kFrame) frame_offset_bits |= gap.end();
    // The last gap holds whatever was left, so it counts only where there is no better.
    const bool is_usual = !gap.is_last() || (patterns_.empty() && gap.ending == Gap::kEndOfData);
    if (gap.frames_before == 0) {
      first_ = std::move(pattern);
    } else if (is_usual) {
      if (!pattern.chunks.empty()) patterns_.push_back(pattern);
      gaps.push_back(std::move(pattern));
    }
    if (gap.is_last() || gap.frames_before == kFramesToLearnFrom) break;
  }
  if (!has_patterns()) return;
  FindPadding(gaps, LowestBit(frame_offset_bits));
  for (const GapPattern& pattern : patterns_)
    largest_gap_ = std::max(largest_gap_, pattern.gap.size);
  FindRounds();
  if (round_order_.empty() && most_padding_ == 0)
    packet_order_ = PacketOrder::Find(tracks_, patterns_);
}

// `samples` counts each track's, up to the gap and then past it.
GapPattern SoundLayout::ReadPattern(Reader& good, const Gap& gap,
                                    std::vector<int64_t>& samples) const {
  GapPattern pattern{gap, {}, LeadsAt(gap, samples)};
  for (uint32_t track = 0; track < tracks_.size(); ++track) {
    pattern.leads[track] += tracks_[track].delay;
    for (size_t count = 0; count < kMostChunksAGap / tracks_.size(); ++count) {
      const SoundPiece piece = good.StoredSoundAt(track, samples[track]);
      if (!piece.offset || *piece.offset >= gap.end()) break;
      const auto room =
          static_cast<int64_t>((gap.end() - *piece.offset) / tracks_[track].sample_bytes);
      if (*piece.offset >= gap.offset && piece.samples > 0 && piece.samples <= room)
        pattern.chunks.push_back({track, *piece.offset - gap.offset, piece.samples});
      samples[track] = Bounded(samples[track] + piece.samples);
    }
  }
  std::ranges::sort(pattern.chunks, {}, &SoundChunk::offset);
  return pattern;
}

void SoundLayout::FindPadding(std::span<const GapPattern> gaps, uint64_t frame_alignment) {
  const uint64_t usual_distance = patterns_.front().chunks.front().offset;
  uint64_t offset_bits = frame_alignment >= kLeastAlignment ? frame_alignment : 0;
  for (const GapPattern& pattern : patterns_) {
    offset_bits |= pattern.gap.offset + pattern.chunks.front().offset;
    counts_from_end_ = counts_from_end_ || pattern.chunks.front().offset != usual_distance;
  }
  // A short or a still clip may have the same padding every time.
  const uint64_t alignment = LowestBit(offset_bits);
  counts_from_end_ = counts_from_end_ || (usual_distance != 0 && alignment >= kLeastAlignment);

  for (const GapPattern& pattern : gaps)
    most_padding_ = std::max(most_padding_, pattern.gap.size - BodyOf(pattern));
  if (2 * most_padding_ > alignment || alignment == frame_alignment) alignment_ = alignment;
  // The good clip need not show the very most.
  if (most_padding_ != 0)
    most_padding_ = std::max(2 * most_padding_, std::min(alignment, frame_alignment));
}

void SoundLayout::FindRounds() {
  const std::vector<SoundChunk>& example = patterns_.front().chunks;
  if (most_padding_ != 0 || example.size() < tracks_.size()) return;
  std::vector<uint32_t> order(tracks_.size());
  std::ranges::transform(std::span(example).first(order.size()), order.begin(), &SoundChunk::track);
  for (const GapPattern& pattern : patterns_) {
    if (pattern.chunks.size() % order.size() != 0) return;
    uint64_t end = 0;
    for (size_t i = 0; const SoundChunk& chunk : pattern.chunks) {
      const SoundChunk& round_start = pattern.chunks[i - i % order.size()];
      if (chunk.offset != end || chunk.track != order[i++ % order.size()] ||
          chunk.samples != round_start.samples)
        return;
      end = EndOf(chunk);
      round_unit_ = std::gcd(round_unit_, chunk.samples);
    }
  }
  round_order_ = std::move(order);
}

std::vector<double> SoundLayout::LeadsAt(const Gap& gap, std::span<const int64_t> samples) const {
  std::vector<double> leads(tracks_.size());
  for (size_t i = 0; i < leads.size(); ++i) {
    leads[i] = static_cast<double>(samples[i]) / tracks_[i].sample_rate -
               static_cast<double>(gap.frames_before) * frame_seconds_;
  }
  return leads;
}

int64_t SoundLayout::SamplesAt(const Gap& gap, uint32_t track, const GapPattern& pattern) const {
  const double seconds =
      static_cast<double>(gap.frames_before) * frame_seconds_ + pattern.leads[track];
  return std::llround(
      std::clamp<double>(seconds * tracks_[track].sample_rate, -kForever, kForever));
}

uint64_t SoundLayout::EndOf(const SoundChunk& chunk) const {
  return chunk.offset + static_cast<uint64_t>(chunk.samples) * tracks_[chunk.track].sample_bytes;
}

// The bytes from the side of the gap that patterns count from, to the far end of the sound.
uint64_t SoundLayout::BodyOf(const GapPattern& pattern) const {
  if (pattern.chunks.empty()) return 0;
  return counts_from_end_ ? pattern.gap.size - pattern.chunks.front().offset
                          : EndOf(pattern.chunks.back());
}

bool SoundLayout::Fits(const GapPattern& pattern, const Gap& gap) const {
  return gap.ending != Gap::kEndOfFile && gap.size >= BodyOf(pattern) &&
         gap.size - BodyOf(pattern) <= most_padding_;
}

bool SoundLayout::IsRepeatOf(const GapPattern& pattern, std::span<const double> leads) const {
  for (size_t i = 0; i < leads.size(); ++i) {
    if (std::abs(leads[i] - pattern.leads[i]) * tracks_[i].sample_rate > kRoundingSamples)
      return false;
  }
  return !leads.empty();
}

const GapPattern& SoundLayout::Nearest(const Gap& gap, std::span<const double> leads) const {
  return *std::ranges::min_element(patterns_, {}, [&](const GapPattern& pattern) {
    return std::pair(!Fits(pattern, gap), Distance(pattern.leads, leads));
  });
}

// Moves chunks to an origin in the file, and cuts them to the gap.
std::vector<SoundChunk> SoundLayout::Placed(std::vector<SoundChunk> chunks, uint64_t origin,
                                            const Gap& gap) const {
  for (SoundChunk& chunk : chunks) {
    chunk.offset += origin;
    const bool is_inside = chunk.offset >= gap.offset && chunk.offset < gap.end();
    const uint64_t room =
        is_inside ? (gap.end() - chunk.offset) / tracks_[chunk.track].sample_bytes : 0;
    chunk.samples = std::min(chunk.samples, static_cast<int64_t>(room));
  }
  return chunks;
}

std::optional<std::vector<SoundChunk>> SoundLayout::SplitFirst(const Gap& gap) const {
  // Anything larger holds the remains of frames, which must not pass for sound.
  if (gap.size > first_.gap.size + most_padding_ + kHeaderSlackBytes) return std::nullopt;
  return Placed(first_.chunks, gap.end() - first_.gap.size, gap);
}

std::optional<std::vector<SoundChunk>> SoundLayout::Split(const Gap& gap, const GapPattern& pattern,
                                                          std::span<const double> leads) const {
  if (packet_order_) return SplitIntoPackets(gap, leads);
  // Where no rule explains such gaps, two of one size may hold the tracks in different orders.
  const bool is_irregular = tracks_.size() > 1 && most_padding_ == 0 && round_order_.empty();
  if (is_irregular && !IsRepeatOf(pattern, leads)) return std::nullopt;
  if (gap.ending == Gap::kEndOfFile) return SplitCut(gap, pattern);
  if (Fits(pattern, gap))
    return Placed(pattern.chunks, counts_from_end_ ? gap.end() - pattern.gap.size : gap.offset,
                  gap);
  if (gap.size <= most_padding_) return std::vector<SoundChunk>();
  // The last chunk of a lone track is often short, which is as if it were cut off.
  const bool is_short =
      gap.ending == Gap::kEndOfData && tracks_.size() == 1 && gap.size < BodyOf(pattern);
  return is_short ? SplitCut(gap, pattern) : SplitIntoRounds(gap);
}

std::optional<std::vector<SoundChunk>> SoundLayout::SplitIntoRounds(const Gap& gap) const {
  uint64_t instant_bytes = 0;
  for (const uint32_t track : round_order_) instant_bytes += tracks_[track].sample_bytes;
  if (instant_bytes == 0 || gap.size % instant_bytes != 0) return std::nullopt;
  const auto samples = static_cast<int64_t>(gap.size / instant_bytes);
  const bool is_one_round =
      round_unit_ < kLeastPacketSamples || samples <= round_unit_ + kRoundingSamples;
  // A frame whose header is lost must not pass for sound. Only the last gap may hold any amount.
  const bool is_usual = gap.size <= 2 * largest_gap_ &&
                        (round_unit_ < kLeastPacketSamples || samples % round_unit_ == 0 ||
                         std::abs(samples - round_unit_) <= kRoundingSamples);
  if (!is_usual && gap.ending != Gap::kEndOfData) return std::nullopt;

  std::vector<SoundChunk> chunks;
  const int64_t each = is_one_round || tracks_.size() == 1 ? samples : round_unit_;
  for (int64_t done = 0; done < samples; done += each) {
    for (const uint32_t track : round_order_)
      chunks.push_back({track, chunks.empty() ? gap.offset : EndOf(chunks.back()),
                        std::min(each, samples - done)});
  }
  return chunks;
}

// After damage the order of the packets is unknown, and a wrong one would mix the tracks.
std::optional<std::vector<SoundChunk>> SoundLayout::SplitIntoPackets(
    const Gap& gap, std::span<const double> leads) const {
  const bool is_cut = gap.ending == Gap::kEndOfFile;
  if (leads.empty() || (!is_cut && gap.size > 2 * largest_gap_)) return std::nullopt;
  const std::vector<SoundChunk> chunks =
      packet_order_->Fill(std::min(gap.size, 2 * largest_gap_), {leads.begin(), leads.end()});
  if (!is_cut && EndOf(chunks.back()) != gap.size) return std::nullopt;
  return Placed(chunks, gap.offset, gap);
}

// The size of a gap that is cut off tells nothing, so it is taken to start as its pattern does.
std::vector<SoundChunk> SoundLayout::SplitCut(const Gap& gap, const GapPattern& pattern) const {
  if (tracks_.size() == 1 && !round_order_.empty()) {
    const auto most = static_cast<int64_t>(2 * largest_gap_ / tracks_[0].sample_bytes);
    return Placed({{0, 0, most}}, gap.offset, gap);
  }
  if (!counts_from_end_) return Placed(pattern.chunks, gap.offset, gap);
  if (alignment_ == 0) return {};
  return Placed(pattern.chunks, RoundUp(gap.offset, alignment_) - pattern.chunks.front().offset,
                gap);
}

}  // namespace kiln::movie
