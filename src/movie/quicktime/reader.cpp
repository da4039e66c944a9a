#include "movie/quicktime/reader.hpp"

#include <tuple>

#include "movie/quicktime/fragments.hpp"
#include "movie/quicktime/frame_rate.hpp"
#include "movie/quicktime/sound_reader.hpp"
#include "movie/quicktime/tags.hpp"
#include "movie/quicktime/text.hpp"
#include "movie/quicktime/timecode_track.hpp"
#include "movie/quicktime/video_description.hpp"
#include "picture/color.hpp"

namespace kiln::movie {
namespace {

// A container knows the size of its pictures, so a spoiled start need not lose the rest.
constexpr uint64_t kMaxFramesToProbe = 8;

Atom FindIndex(const Atom& file) {
  const Atom moov = file.Find("moov");
  if (!moov) {
    Fail(KILN_ERROR_CORRUPT,
         "the movie has no index: it is cut off, or its recording was never finished");
  }
  if (moov.is_cut()) Fail(KILN_ERROR_CORRUPT, "the file is cut off in its index");
  if (moov.Find("cmov")) Fail(KILN_ERROR_UNSUPPORTED, "the movie's index is compressed");
  return moov;
}

bool IsProres(const Track& track) {
  return ProfileOf(track.descriptions.front()) != KILN_PROFILE_UNKNOWN;
}

// The container's colour holds where it has any. The frame's is marked as found, so that later
// frames can change it.
kiln_stream_info Merged(const kiln_stream_info& declared, kiln_stream_info frame) {
  frame.struct_size = sizeof frame;
  frame.color = Merge(declared.color, frame.color);
  for (const auto code : {&kiln_color::primaries, &kiln_color::transfer, &kiln_color::matrix}) {
    if (IsKnown(declared.color.*code)) frame.found_color.*code = 0;
  }
  frame.profile = declared.profile;
  frame.is_opaque = declared.is_opaque;
  frame.rate_numerator = declared.rate_numerator;
  frame.rate_denominator = declared.rate_denominator;
  if (declared.aspect_numerator != 0) {
    frame.aspect_numerator = declared.aspect_numerator;
    frame.aspect_denominator = declared.aspect_denominator;
  }
  return frame;
}

class QuickTimeReader final : public Reader {
 public:
  QuickTimeReader(const Source& source, const kiln_movie_options& options, StreamCheck check)
      : Reader(source),
        file_(source),
        moov_(FindIndex(file_)),
        fragments_(moov_.Find("mvex")),
        next_atom_(moov_.end()),
        has_ended_(!moov_.Find("mvex")) {
    ReadTracks();
    video_ = &ChooseVideo(options);
    labels_.declared = ReadStream(*video_, video_->descriptions.front());
    if (IsProres(*video_)) check(labels_.declared);
    video_->ReadTables();
    timecode_ = SortOtherTracks();

    const uint64_t wanted = options.is_lazy != 0 ? 1 : UINT64_MAX;
    while (video_->samples->count() < wanted && ReadFragment()) {
    }
    ReadVideoLabels();
    ApplyEdits();
    if (IsProres(*video_)) ReadStreams(check);
    if (timecode_ != nullptr) ReadTimecode(*timecode_, frames_, labels_);
    ReadTags(moov_, labels_);
  }

  void FindFrames(uint64_t count) override {
    ReadOnWhile([&] { return labels_.info.frame_count < count; });
  }

  kiln_movie_packet SoundPacket(uint32_t track, uint64_t index) override {
    ReadOnWhile([&] { return labels_.sound[track].packet_count <= index; });
    return sound_[track].PacketAt(index);
  }

  SoundPiece SoundAt(uint32_t track, int64_t position) override {
    ReadOnWhile([&] { return labels_.sound[track].end <= position; });
    return sound_[track].PieceAt(position);
  }

  [[nodiscard]] PcmCoding CodingOf(uint32_t track) const override { return sound_[track].coding(); }

  SoundPiece StoredSoundAt(uint32_t track, int64_t position) override {
    return sound_[track].MediaAt(position);
  }

  std::optional<uint64_t> TimecodeOffset() override {
    if (labels_.timecodes.empty()) return std::nullopt;
    return timecode_->samples->ChunkOf(0).offset;
  }

  // Otherwise they may belong to another track, or be hidden by an edit.
  [[nodiscard]] bool may_have_more_frames() const override {
    return labels_.info.video_track_count == 1 && frames_.count() != 0 &&
           frames_.At(frames_.count() - 1).sample + 1 == video_->samples->count();
  }

 private:
  void ReadTracks() {
    Fields header = moov_.Find("mvhd").Load();
    const uint32_t ticks = TicksOf(header);
    moov_.ForEachChild([&](const Atom& child) {
      if (child.type() != "trak") return;
      if (tracks_.size() == kMaxTracks)
        Fail(KILN_ERROR_OVER_LIMIT, "the movie has over ", kMaxTracks, " tracks");
      tracks_.emplace_back(child, ticks);
    });
  }

  Track& ChooseVideo(const kiln_movie_options& options) {
    std::vector<Track*> videos;
    for (Track& track : tracks_) {
      if (track.kind == "vide" && !track.descriptions.empty()) videos.push_back(&track);
    }
    labels_.info.video_track_count = static_cast<uint32_t>(videos.size());
    if (videos.empty()) Fail(KILN_ERROR_UNSUPPORTED, "the movie holds no video");
    RequireArgument(options.video_track <= videos.size(), "the movie has only ", videos.size(),
                    " video tracks");
    Track& video =
        options.video_track != 0
            ? *videos[options.video_track - 1]
            : *std::ranges::max(videos, {}, [&](const Track* track) {
                const kiln_stream_info stream = ReadStream(*track, track->descriptions.front());
                return std::tuple(options.any_codec != 0 || IsProres(*track), track->is_enabled,
                                  stream.width * stream.height, IsProres(*track));
              });
    const std::string codec = Printable(video.descriptions.front().type());
    if (options.any_codec == 0 && !IsProres(video))
      Fail(KILN_ERROR_UNSUPPORTED, "the movie's video is of the codec ", codec, ", not ProRes");
    if (!video.IsSelfContained()) {
      Fail(KILN_ERROR_UNSUPPORTED,
           "the movie's frames are in another file, which is not opened; export it self-contained");
    }
    codec.copy(labels_.info.codec, 4);
    return video;
  }

  // Returns the timecode's track, if there is one that can be read.
  Track* SortOtherTracks() {
    const Atom references = video_->atom.Find("tref");
    const uint32_t timecode_id = references.Find("tmcd").Load().U32();
    const uint32_t chapters_id = references.Find("chap").Load().U32();
    Track* timecode = nullptr;
    for (Track& track : tracks_) {
      if (track.kind == "soun") {
        sound_.emplace_back(track);
        kiln_sound_track& facts = labels_.sound.emplace_back();
        facts.title = labels_.Keep(ReadTitle(track.atom));
        LanguageOf(track.language).copy(facts.language, 3);
      } else if (track.kind == "tmcd") {
        if (timecode == nullptr || track.id == timecode_id) timecode = &track;
      } else if (&track != video_) {
        labels_.info.unread |= track.id == chapters_id ? KILN_UNREAD_CHAPTERS : UnreadKindOf(track);
      }
    }
    const bool is_readable = timecode != nullptr && !timecode->descriptions.empty() &&
                             timecode->IsSelfContained() && timecode->TryReadTables();
    return is_readable ? timecode : nullptr;
  }

  static decltype(KILN_UNREAD_DATA) UnreadKindOf(const Track& track) {
    if (track.kind == "vide") return KILN_UNREAD_VIDEO;
    const bool is_text = track.kind == "text" || track.kind == "sbtl" || track.kind == "subt" ||
                         track.kind == "clcp";
    return is_text ? KILN_UNREAD_SUBTITLES : KILN_UNREAD_DATA;
  }

  void ReadVideoLabels() {
    kiln_movie_info& info = labels_.info;
    info.container = KILN_CONTAINER_QUICKTIME;
    info.id = video_->id;
    info.ticks_per_second = video_->ticks;
    info.title = labels_.Keep(ReadTitle(video_->atom));
    LanguageOf(video_->language).copy(info.language, 3);
    ReadPictureLabels(*video_, labels_);
    const Rate rate = FrameRateOf(*video_);
    labels_.declared.rate_numerator = rate.numerator;
    labels_.declared.rate_denominator = rate.denominator;
    labels_.stream = labels_.declared;
  }

  kiln_stream_info ProbeFirstFrames() {
    if (frames_.count() == 0) Fail(KILN_ERROR_CORRUPT, "the movie holds no frames");
    std::string first_fault;
    for (uint64_t index = 0; index < std::min(frames_.count(), kMaxFramesToProbe); ++index) {
      const kiln_movie_packet frame = FoundFrame(index);
      try {
        return ProbeProres(source_, frame.offset, frame.size);
      } catch (const Failure& failure) {
        if (!IsFilesFault(failure)) throw;
        if (index == 0)
          first_fault =
              frame.offset + frame.size > source_.size() ? "the file is cut off" : failure.what();
      }
    }
    Fail(KILN_ERROR_CORRUPT, "frame 0: ", first_fault);
  }

  // Clips that have been joined without re-encoding may each have a description.
  void ReadStreams(StreamCheck check) {
    const kiln_stream_info frame = ProbeFirstFrames();
    const uint32_t first = video_->samples->ChunkOf(frames_.At(0).sample).description;
    for (const Atom& description : video_->descriptions) {
      kiln_stream_info declared = ReadStream(*video_, description, frame.field_order);
      declared.rate_numerator = labels_.declared.rate_numerator;
      declared.rate_denominator = labels_.declared.rate_denominator;
      kiln_stream_info& stream = streams_.emplace_back(Merged(declared, frame));
      if (streams_.size() == first || streams_.size() == 1) {
        labels_.declared = declared;
        labels_.stream = stream;
      }
      if (streams_.size() == first || video_->descriptions.size() == 1) continue;
      stream.width = declared.width;
      stream.height = declared.height;
      check(stream);
    }
  }

  // False at the end. A fragment that is cut off was never finished, and has no frames yet.
  bool ReadFragment() {
    while (!has_ended_) {
      const Atom atom = file_.ChildAt(next_atom_);
      const bool is_fragment = atom.type() == "moof" && !atom.is_cut();
      if (is_fragment) AddRuns(fragments_.Read(atom));
      has_ended_ = !atom;
      next_atom_ = atom.end();
      if (is_fragment) return true;
    }
    return false;
  }

  void AddRuns(const std::vector<std::pair<uint32_t, FragmentRun>>& runs) {
    for (const auto& [id, run] : runs) {
      const auto track = std::ranges::find(tracks_, id, &Track::id);
      if (track != tracks_.end() && track->samples) track->samples->Append(run);
    }
  }

  void ReadOnWhile(FunctionRef<bool()> needs_more) {
    while (needs_more() && ReadFragment()) ApplyEdits();
  }

  void ApplyEdits() {
    frames_ = ShownSamples::OfVideo(*video_, Rate::Of(labels_.declared).TicksFor(1, video_->ticks));
    if (frames_.count() != 0 && IsProres(*video_)) {
      const kiln_frame_time last = TimeOf(frames_.At(frames_.count() - 1));
      labels_.info.frame_count = frames_.count();
      labels_.info.duration = last.start + last.duration;
    }
    for (size_t i = 0; i < sound_.size(); ++i) {
      kiln_sound_track facts = sound_[i].Update();
      facts.title = labels_.sound[i].title;
      std::ranges::copy(labels_.sound[i].language, facts.language);
      labels_.sound[i] = facts;
    }
  }

  // Some writers give the last frame no duration.
  [[nodiscard]] kiln_frame_time TimeOf(const ShownSamples::Shown& frame) const {
    if (frame.time.duration > 0) return frame.time;
    return {frame.time.start, Rate::Of(labels_.declared).TicksFor(1, video_->ticks)};
  }

  kiln_movie_packet FoundFrame(uint64_t index) override {
    const ShownSamples::Shown frame = frames_.At(index);
    SampleTable& table = *video_->samples;
    const Chunk chunk = table.ChunkOf(frame.sample);
    const bool has_own_stream = streams_.size() > 1 && chunk.description - 1 < streams_.size();
    return {.size = static_cast<uint32_t>(table.BytesOf(frame.sample, frame.sample + 1)),
            .offset = chunk.offset + table.BytesOf(chunk.first, frame.sample),
            .time = TimeOf(frame),
            .stream = has_own_stream ? &streams_[chunk.description - 1] : &labels_.stream};
  }

  Atom file_;
  Atom moov_;
  FragmentReader fragments_;
  uint64_t next_atom_;
  bool has_ended_;
  std::deque<Track> tracks_;
  Track* video_ = nullptr;
  Track* timecode_ = nullptr;
  ShownSamples frames_;
  std::vector<kiln_stream_info> streams_;  // By description.
  std::deque<SoundReader> sound_;
};

}  // namespace

bool IsQuickTime(Bytes start) {
  constexpr std::string_view kFirstAtoms[] = {"ftyp", "moov", "mdat", "wide",
                                              "free", "skip", "pnot"};
  return start.size() >= kAtomHeaderBytes &&
         std::ranges::count(kFirstAtoms,
                            std::string_view(reinterpret_cast<const char*>(&start[4]), 4)) != 0;
}

std::unique_ptr<Reader> ReadQuickTime(const Source& source, const kiln_movie_options& options,
                                      Reader::StreamCheck check) {
  return std::make_unique<QuickTimeReader>(source, options, check);
}

}  // namespace kiln::movie
