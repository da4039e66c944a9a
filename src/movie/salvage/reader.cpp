#include "movie/salvage/reader.hpp"

#include "movie/frame_file.hpp"
#include "movie/quicktime/atoms.hpp"
#include "movie/salvage/sound_finder.hpp"
#include "movie/timecode.hpp"
#include "picture/color.hpp"

namespace kiln::movie {
namespace {

// A good clip that does not suit the file shows that within this time.
constexpr uint32_t kSecondsOfTrial = 4;

// What all salvaged movies share: frames that are found by a search, after any that an index lists.
class SalvageReader : public Reader {
 protected:
  using Reader::Reader;

  void StartSearch(uint64_t offset) { scanner_.emplace(source_, offset); }
  [[nodiscard]] const FrameScanner& scanner() const { return *scanner_; }

  // Nothing after the last.
  std::optional<Gap> NextGap() {
    if (!scanner_) return std::nullopt;
    const Gap gap = scanner_->Next();
    if (gap.ending == Gap::kCutFrame) ++labels_.info.salvage.lost_frames;
    if (gap.is_last()) scanner_.reset();
    return gap;
  }

  // Adds the frame that ends a gap, if one does.
  void AddFrameAfter(const Gap& gap) {
    if (gap.ending != Gap::kFrame) return;
    if (found_.empty()) search_start_ = labels_.info.duration;
    found_.push_back({gap.end(), gap.next_size});
    ++labels_.info.frame_count;
    labels_.info.duration = StartOf(found_.size());
  }

  void CountUnknown(const Gap& gap) {
    kiln_salvage& salvage = labels_.info.salvage;
    if (salvage.unknown_bytes == 0) salvage.first_unknown_frame = labels_.info.frame_count;
    salvage.unknown_bytes += gap.size;
  }

  kiln_movie_packet FoundFrame(uint64_t index) override {
    const auto number = static_cast<size_t>(index - labels_.info.salvage.indexed_frames);
    return {.size = static_cast<uint32_t>(found_[number].size),
            .offset = found_[number].offset,
            .time = {StartOf(number), StartOf(number + 1) - StartOf(number)},
            .stream = &labels_.stream};
  }

 private:
  [[nodiscard]] int64_t StartOf(size_t number) const {
    return search_start_ +
           Rate::Of(labels_.stream)
               .TicksFor(static_cast<int64_t>(number), labels_.info.ticks_per_second);
  }

  std::optional<FrameScanner> scanner_;
  std::deque<Extent> found_;
  int64_t search_start_ = 0;
};

// A file whose index is there, but lists too much or too little.
class IndexedReader final : public SalvageReader {
 public:
  explicit IndexedReader(std::unique_ptr<Reader> index)
      : SalvageReader(index->source()), index_(std::move(index)) {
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
                                                       : SalvageReader::FoundFrame(index);
  }

  std::unique_ptr<Reader> index_;
  uint64_t listed_end_ = 0;
  bool has_left_index_ = false;
};

// A file of which only the samples are left.
class UnindexedReader final : public SalvageReader {
 public:
  UnindexedReader(const Source& source, StreamCheck check, Reader* good) : SalvageReader(source) {
    StartSearch(0);
    std::optional<Gap> first = NextGap();
    while (first && first->ending != Gap::kFrame) first = NextGap();
    if (!first) Fail(KILN_ERROR_CORRUPT, "the file holds no whole frame of ProRes");
    const prores::FrameHeader& header = *scanner().first_header();
    labels_.stream = header.ToStreamInfo();
    check(labels_.stream);
    if (good != nullptr) {
      LabelLike(*good, header);
      ReadTimecodeLike(*good, first->end());
    } else {
      LabelAlone(header);
    }
    CompleteLabels(check);
    Take(*first);
    if (sound_) TrySound();
  }

  void FindFrames(uint64_t count) override {
    SearchWhile([&] { return labels_.info.frame_count < count; });
  }

  SoundPiece SoundAt(uint32_t track, int64_t position) override {
    SearchWhile([&] { return sound_->end(track) <= position; });
    return sound_->PieceAt(track, position);
  }

  [[nodiscard]] PcmCoding CodingOf(uint32_t track) const override {
    return sound_->CodingOf(track);
  }

 private:
  void SearchWhile(FunctionRef<bool()> needs_more) {
    while (needs_more()) {
      const std::optional<Gap> gap = NextGap();
      if (!gap) return;
      Take(*gap);
    }
  }

  void Take(const Gap& gap) {
    const bool is_known = sound_ ? sound_->Add(gap) : gap.frames_before == 0 || gap.size == 0;
    if (!is_known) CountUnknown(gap);
    AddFrameAfter(gap);
    for (uint32_t track = 0; sound_ && track < labels_.sound.size(); ++track)
      labels_.sound[track].end = sound_->end(track);
  }

  void SetProfile(kiln_profile profile) {
    labels_.stream.profile = labels_.declared.profile = profile;
    std::string_view(prores::Profile::Of(profile).fourcc).copy(labels_.info.codec, 4);
  }

  void LabelAlone(const prores::FrameHeader& header) {
    kiln_stream_info& stream = labels_.stream;
    kiln_movie_info& info = labels_.info;
    info.container = KILN_CONTAINER_QUICKTIME;
    info.video_track_count = 1;
    info.salvage.assumed =
        KILN_ASSUMED_PROFILE | (stream.rate_numerator == 0 ? KILN_ASSUMED_RATE : 0);
    const Rate rate = Rate::Of(stream);
    stream.rate_numerator = info.ticks_per_second = rate.numerator;
    stream.rate_denominator = rate.denominator;
    stream.found_color = stream.color;
    labels_.declared = stream;
    SetProfile(header.GuessProfile());
  }

  // Takes the labels that follow from a recorder's settings, and none that belong to one clip.
  void LabelLike(Reader& good, const prores::FrameHeader& header) {
    const prores::FrameHeader usual = HeaderOf(good);
    RequireSameSettings(header, usual);
    labels_.CopyFrom(good.labels());
    kiln_movie_info& info = labels_.info;
    info.frame_count = 0;
    info.duration = 0;
    info.unread = 0;
    info.title = "";
    info.salvage = {.assumed = KILN_ASSUMED_LIKE};
    std::erase_if(labels_.tags, [](const kiln_tag& tag) {
      return tag.key != std::string_view("make") && tag.key != std::string_view("model");
    });
    if (header.color != usual.color) {
      for (kiln_stream_info* stream : {&labels_.stream, &labels_.declared})
        stream->color = Merge(header.color, stream->color);
    }
    if (header.weights != usual.weights) {
      SetProfile(header.GuessProfile());
      info.salvage.assumed |= KILN_ASSUMED_PROFILE;
    }
    ExpectSoundLike(good);
  }

  // Compressed packets have any size, so beside them not even PCM can be found.
  void ExpectSoundLike(Reader& good) {
    const bool is_pcm = std::ranges::all_of(labels_.sound, [](const kiln_sound_track& track) {
      return track.format <= KILN_SOUND_F32 && track.end > track.start;
    });
    if (!is_pcm) labels_.sound.clear();
    for (kiln_sound_track& track : labels_.sound) {
      track.start = track.end = 0;
      track.edit_count = 1;
    }
    if (!labels_.sound.empty()) sound_.emplace(good);
  }

  // Most recorders write the timecode before the first frame, and always in the same place.
  void ReadTimecodeLike(Reader& good, uint64_t first_frame) {
    const std::vector<kiln_timecode> usual = std::exchange(labels_.timecodes, {});
    const std::optional<uint64_t> offset = good.TimecodeOffset();
    if (!offset || *offset + 4 > std::min(first_frame, good.Frame(0).offset)) return;
    const Counting counting = TimecodeRun::Of(usual.front(), labels_.stream).counting;
    const int32_t number = Fields(source_.Load(*offset, 4)).I32();
    if (counting.Wrapped(number) == number) labels_.timecodes.push_back(counting.LabelOf(number));
  }

  // Sound in the wrong format would be noise, so a good clip with other settings is refused.
  void TrySound() {
    const Rate rate = Rate::Of(labels_.stream);
    FindFrames(DivCeil<uint64_t>(uint64_t{kSecondsOfTrial} * rate.numerator, rate.denominator));
    if (sound_->is_misled()) {
      Fail(KILN_ERROR_UNSUPPORTED,
           "what lies between the frames is not sound as the good clip has it; give a clip that "
           "was recorded with the same settings, or none");
    }
    if (std::ranges::any_of(labels_.sound, &kiln_sound_track::end)) return;
    labels_.sound.clear();
    sound_.reset();
  }

  static prores::FrameHeader HeaderOf(Reader& good) {
    const kiln_movie_packet frame = good.Frame(0);
    return prores::FrameHeader::Read(good.source().Load(frame.offset, frame.size));
  }

  static void RequireSameSettings(const prores::FrameHeader& ours,
                                  const prores::FrameHeader& usual) {
    if (ours.width != usual.width || ours.height != usual.height) {
      Fail(KILN_ERROR_UNSUPPORTED, "the frames are ", ours.width, "x", ours.height,
           ", but the good clip's are ", usual.width, "x", usual.height);
    }
    const std::pair<const char*, bool> settings[] = {
        {"subsampling", ours.chroma == usual.chroma},
        {"alpha", ours.alpha_depth == usual.alpha_depth},
        {"field order", ours.field_order == usual.field_order},
        {"frame rate", ours.rate_code == usual.rate_code}};
    for (const auto& [name, is_same] : settings) {
      if (!is_same)
        Fail(KILN_ERROR_UNSUPPORTED, "the frames differ from the good clip's in ", name);
    }
  }

  std::optional<SoundFinder> sound_;
};

}  // namespace

std::unique_ptr<Reader> Salvage(const Source& source, const kiln_movie_options& options,
                                Reader::StreamCheck check, Reader* good) {
  RequireArgument(source.size() != Source::kEndless, "salvaging needs the file's size");
  RequireArgument(good == nullptr || (good->labels().info.container == KILN_CONTAINER_QUICKTIME &&
                                      good->labels().stream.codec == KILN_CODEC_PRORES),
                  "the good clip is not ProRes in QuickTime");
  const std::vector<uint8_t> start = source.Load(0, kAtomHeaderBytes);
  // A search finds more in bare frames than their own reader does, which stops at damage.
  if (!IsProresFrame(start)) {
    try {
      // QuickTime's rate and sound need all its fragments, so it is never opened lazily.
      const kiln_movie_options whole{.video_track = options.video_track};
      return std::make_unique<IndexedReader>(Reader::Open(source, whole, check));
    } catch (const Failure& failure) {
      if (!IsFilesFault(failure) || IsPwv1(start)) throw;
    }
  }
  return std::make_unique<UnindexedReader>(source, check, good);
}

}  // namespace kiln::movie
