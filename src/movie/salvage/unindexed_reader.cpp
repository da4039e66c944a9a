#include "movie/salvage/unindexed_reader.hpp"

#include <algorithm>
#include <utility>

#include "base/math.hpp"
#include "movie/quicktime/atoms.hpp"
#include "movie/salvage/searching_reader.hpp"
#include "movie/salvage/sound_finder.hpp"
#include "movie/timecode.hpp"
#include "picture/color.hpp"

namespace kiln::movie {
namespace {

// A good clip that does not suit the file shows that within this time.
constexpr uint32_t kSecondsOfTrial = 4;

class UnindexedReader final : public SearchingReader {
 public:
  UnindexedReader(const Source& source, StreamCheck check, Reader* good) : SearchingReader(source) {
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

std::unique_ptr<Reader> SalvageWithoutIndex(const Source& source, Reader::StreamCheck check,
                                            Reader* good) {
  return std::make_unique<UnindexedReader>(source, check, good);
}

}  // namespace kiln::movie
