#include "movie/quicktime/sound_reader.hpp"

#include "base/error.hpp"
#include "movie/time.hpp"

namespace kiln::movie {

SoundReader::SoundReader(Track& track)
    : track_(track),
      description_(track.descriptions.empty() ? Atom() : track.descriptions.front(), track.ticks) {
  kiln_sound_format& format = description_.facts.format;
  if (!track.IsSelfContained() || !HasOneFormat()) format = KILN_SOUND_UNREADABLE;
  if (format == KILN_SOUND_UNREADABLE) return;
  if (!track.TryReadTables()) {
    format = KILN_SOUND_UNREADABLE;
  } else if (format == KILN_SOUND_COMPRESSED && track.samples->count() != 0 &&
             track.samples->TimeOf(0).duration == 1 && description_.bytes_per_packet != 0) {
    group_ = std::clamp<uint32_t>(description_.samples_per_packet, 1, UINT16_MAX);
  }
}

bool SoundReader::HasOneFormat() const {
  return std::ranges::all_of(track_.descriptions, [&](const Atom& atom) {
    const SoundDescription other(atom, track_.ticks);
    return other.pcm == description_.pcm && other.facts.channels == description_.facts.channels &&
           other.facts.sample_rate == description_.facts.sample_rate;
  });
}

int64_t SoundReader::InSamples(int64_t ticks) const {
  return Rescale(ticks, track_.ticks, description_.facts.sample_rate);
}

kiln_sound_track SoundReader::Update() {
  kiln_sound_track facts = description_.facts;
  facts.id = track_.id;
  facts.is_disabled = track_.is_enabled ? 0 : 1;
  if (facts.format == KILN_SOUND_UNREADABLE || track_.samples->count() == 0) return facts;
  edits_ = track_.Edits(facts.sample_rate);
  if (edits_.empty()) return facts;
  // A fragment may start at any time.
  const int64_t first = InSamples(track_.samples->TimeOf(0).start);
  facts.edit_count = static_cast<uint32_t>(edits_.size());
  facts.start = edits_.front().start + std::max<int64_t>(first - edits_.front().media_start, 0);
  facts.end = std::max(edits_.back().start + edits_.back().length, facts.start);
  if (facts.format == KILN_SOUND_COMPRESSED) {
    packets_ = ShownSamples::OfPackets(track_, group_);
    facts.packet_count = packets_.count();
  }
  return facts;
}

SoundPiece SoundReader::PieceAt(int64_t position) {
  const auto next = std::ranges::upper_bound(edits_, position, {}, &Edit::start);
  const int64_t until_next = next != edits_.end() ? next->start - position : kForever;
  if (next == edits_.begin()) return {std::nullopt, until_next};
  const Edit& edit = *std::prev(next);
  const int64_t within = position - edit.start;
  if (within >= edit.length) return {std::nullopt, until_next};
  SoundPiece piece = MediaAt(edit.media_start + within);
  piece.samples = std::clamp<int64_t>(piece.samples, 1, std::min(edit.length - within, until_next));
  return piece;
}

// The table's samples may be instants or whole packets, so this goes by its chunks and their times.
SoundPiece SoundReader::MediaAt(int64_t position) {
  SampleTable& table = *track_.samples;
  const auto start_of = [&](uint64_t sample) {
    return sample < table.count() ? InSamples(table.TimeOf(sample).start) : kForever;
  };
  const uint64_t begun =
      table.CountBefore(RescaleDown(position, description_.facts.sample_rate, track_.ticks) + 1);
  if (begun == 0) return {std::nullopt, start_of(0) - position};
  const Chunk chunk = table.ChunkOf(begun - 1);
  const uint64_t sample_bytes = uint64_t{coding().bytes} * description_.facts.channels;
  // Old files give every instant a size of 1.
  const uint64_t stored =
      std::max(table.BytesOf(chunk.first, chunk.first + chunk.count) / sample_bytes, chunk.count);
  const auto within = static_cast<uint64_t>(std::max<int64_t>(position - start_of(chunk.first), 0));
  const int64_t until_next = start_of(chunk.first + chunk.count) - position;
  if (within >= stored) return {std::nullopt, until_next};
  return {chunk.offset + within * sample_bytes,
          std::min(static_cast<int64_t>(stored - within), until_next)};
}

kiln_movie_packet SoundReader::PacketAt(uint64_t index) {
  RequireArgument(index < packets_.count(), "the track has ", packets_.count(),
                  " packets, and so no packet ", index);
  const auto [sample, time, skip] = packets_.At(index);
  SampleTable& table = *track_.samples;
  const Chunk chunk = table.ChunkOf(sample);
  const bool is_grouped = group_ > 1;
  const uint64_t before = is_grouped
                              ? (sample - chunk.first) / group_ * description_.bytes_per_packet
                              : table.BytesOf(chunk.first, sample);
  const int64_t start = InSamples(time.start);
  return {.size = is_grouped ? description_.bytes_per_packet
                             : static_cast<uint32_t>(table.BytesOf(sample, sample + 1)),
          .offset = chunk.offset + std::min(before, Source::kEndless),
          .time = {start, InSamples(time.start + time.duration) - start},
          .skip = static_cast<uint32_t>(std::min<int64_t>(InSamples(skip), UINT32_MAX))};
}

}  // namespace kiln::movie
