#include "movie/salvage/indexed_reader.hpp"

#include <algorithm>
#include <utility>

#include "movie/salvage/searching_reader.hpp"

namespace kiln::movie {
namespace {

class IndexedReader final : public SearchingReader {
 public:
  explicit IndexedReader(std::unique_ptr<Reader> index)
      : SearchingReader(index->source()), index_(std::move(index)) {
    labels_.CopyFrom(index_->labels());
    labels_.info.frame_count = 0;
    labels_.info.duration = 0;
    for (uint32_t track = 0; track < labels_.sound.size(); ++track) CutSound(track);
    FindFrames(1);
  }

  void FindFrames(uint64_t count) override {
    while (labels_.info.frame_count < count && !has_left_index_) TakeListedFrame();
    while (labels_.info.frame_count < count) {
      const std::optional<Gap> gap = NextGap();
      if (!gap) return;
      const bool is_same_size =
          gap->ending != Gap::kFrame ||
          (std::cmp_equal(scanner().first_header()->width, labels_.stream.width) &&
           std::cmp_equal(scanner().first_header()->height, labels_.stream.height));
      if (is_same_size) AddFrameAfter(*gap);
    }
  }

  kiln_movie_packet SoundPacket(uint32_t track, uint64_t index) override {
    return index_->SoundPacket(track, index);
  }

  SoundPiece SoundAt(uint32_t track, int64_t position) override {
    const int64_t left = labels_.sound[track].end - position;
    if (left <= 0) return {std::nullopt, kForever};
    const SoundPiece piece = index_->SoundAt(track, position);
    return {piece.offset, std::min(piece.samples, left)};
  }

  [[nodiscard]] PcmCoding CodingOf(uint32_t track) const override {
    return index_->CodingOf(track);
  }

 private:
  // Ends a PCM track where the file does.
  void CutSound(uint32_t track) {
    kiln_sound_track& facts = labels_.sound[track];
    if (facts.format > KILN_SOUND_F32) return;
    const uint64_t sample_bytes = uint64_t{CodingOf(track).bytes} * facts.channels;
    // An edit list can play the same bytes for ever, but no real file has more pieces than bytes.
    uint64_t pieces = 0;
    for (int64_t position = facts.start; position < facts.end && ++pieces < source_.size();) {
      const SoundPiece piece = index_->SoundAt(track, position);
      const uint64_t bytes_left =
          source_.size() - std::min(piece.offset.value_or(0), source_.size());
      const auto present = static_cast<int64_t>(bytes_left / sample_bytes);
      if (piece.offset && present < piece.samples)
        facts.end = std::min(facts.end, position + present);
      position += piece.samples;
    }
  }

  void TakeListedFrame() {
    kiln_salvage& salvage = labels_.info.salvage;
    index_->FindFrames(salvage.indexed_frames + 1);
    if (const std::optional<kiln_movie_packet> frame = NextListedFrame()) {
      labels_.info.frame_count = ++salvage.indexed_frames;
      labels_.info.duration = frame->time.start + frame->time.duration;
      listed_end_ = frame->offset + frame->size;
      return;
    }
    index_->FindFrames(UINT64_MAX);
    salvage.lost_frames = index_->labels().info.frame_count - salvage.indexed_frames;
    if (salvage.lost_frames == 0 && index_->may_have_more_frames()) StartSearch(listed_end_);
    has_left_index_ = true;
  }

  std::optional<kiln_movie_packet> NextListedFrame() {
    const uint64_t next = labels_.info.salvage.indexed_frames;
    if (next == index_->labels().info.frame_count) return std::nullopt;
    try {
      return index_->Frame(next);
    } catch (const Failure& failure) {
      if (!IsFilesFault(failure) || next == 0) throw;
      return std::nullopt;
    }
  }

  kiln_movie_packet FoundFrame(uint64_t index) override {
    return index < labels_.info.salvage.indexed_frames ? index_->Frame(index)
                                                       : SearchingReader::FoundFrame(index);
  }

  std::unique_ptr<Reader> index_;
  uint64_t listed_end_ = 0;
  bool has_left_index_ = false;
};

}  // namespace

std::unique_ptr<Reader> SalvageWithIndex(std::unique_ptr<Reader> index) {
  return std::make_unique<IndexedReader>(std::move(index));
}

}  // namespace kiln::movie
