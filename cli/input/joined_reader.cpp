#include "input/joined_reader.hpp"

#include "input/clip_differences.hpp"
#include "input/copied_stream.hpp"
#include "input/joined_sound.hpp"
#include "input/movie_sound.hpp"
#include "input/timecodes.hpp"
#include "support/file_names.hpp"

namespace kiln::cli {
namespace {

// Only one part is open at a time, since a farm may make thousands.
class JoinedReader final : public CodedReader, Tracks {
 public:
  JoinedReader(const InputOptions& options, Contexts& contexts)
      : contexts_(contexts),
        paths_(options.later_paths),
        // The range, and the sound and the timecode that replace the clip's, apply to the whole.
        reading_{.color = options.color,
                 .max_pixels = options.max_pixels,
                 .frame_rate = options.frame_rate,
                 .reads_pictures = false,
                 .decodes_sound = options.decodes_sound,
                 .reports_damage = options.reports_damage} {
    paths_.insert(paths_.begin(), options.path);
    part_ = OpenPart(0);
    stream_ = CopiedStreamOf(*part_);
    stream_.found_color = {};
    Describe();
    for (size_t index = 1; index < paths_.size(); ++index) Admit(*OpenPart(index));
    BeginPart();
  }

  [[nodiscard]] Tracks& tracks() override { return *this; }
  [[nodiscard]] const kiln_stream_info& stream() const override { return stream_; }
  [[nodiscard]] const kiln_stream_info& container() const override { return stream_; }
  [[nodiscard]] size_t frame_size() const override { return part_->reader()->frame_size(); }
  std::span<uint8_t> WritableFrame() override { return part_->reader()->WritableFrame(); }
  [[nodiscard]] std::optional<std::string> retimed_clip() const override { return retimed_clip_; }
  [[nodiscard]] bool is_live() const override { return false; }

  [[nodiscard]] std::optional<double> ShareRead() const override {
    return (static_cast<double>(index_) + part_->tracks().ShareRead().value_or(0)) /
           static_cast<double>(paths_.size());
  }

  std::optional<FrameTime> Advance() override {
    while (!part_->Skip()) {
      EndPart();
      if (!is_followed()) return std::nullopt;
      part_ = OpenPart(++index_);
      BeginPart();
    }
    const int64_t start = JoinedTime(part_->time().start);
    end_ = JoinedTime(part_->time().end());
    for (JoinedSound* track : joined_sound_)
      track->TakeForFrame(PositionIn(*track, end_), is_followed());
    return FrameTime{start, end_ - start};
  }

  // A range ends with the frame in hand.
  void FinishSound(int64_t /*time*/, AVRational /*tick*/) override {
    part_->FinishSound(part_->time().end());
    for (JoinedSound* track : joined_sound_) {
      const int64_t end = PositionIn(*track, end_);
      track->TakeUntil(end, is_followed() ? end : 0);
    }
    NoteDamage();
  }

 private:
  [[nodiscard]] bool is_followed() const { return index_ + 1 < paths_.size(); }

  [[nodiscard]] int64_t JoinedTime(int64_t time) const {
    return part_start_ +
           av_rescale_q(time - first_time_, part_->timeline().tick(), clip_.time_base);
  }

  [[nodiscard]] int64_t PositionIn(const JoinedSound& track, int64_t time) const {
    return av_rescale_q(time, clip_.time_base, {1, track.sample_rate()});
  }

  // Only the first part keeps the sound that it has before its first frame.
  [[nodiscard]] static int64_t StartOf(const VideoInput& part, size_t index) {
    return index == 0 ? 0 : part.time().start;
  }

  [[nodiscard]] std::unique_ptr<VideoInput> OpenPart(size_t index) const {
    InputOptions options = reading_;
    options.path = paths_[index];
    if (IsLive(options.path))
      throw FileError(options.path, "is a pipe, but only files can be joined");
    auto part = VideoInput::Open(options, contexts_);
    if (part->reader() != nullptr && part->index() == 0) part->StartSoundAt(StartOf(*part, index));
    return part;
  }

  void Describe() {
    clip_ = part_->clip();
    clip_.name =
        fmt::format("{} + {}{}", paths_.front(), paths_.size() > 2 ? "... + " : "", paths_.back());
    clip_.time_base = part_->timeline().tick();
    clip_.origin = 0;
    for (const SoundInfo& info : clip_.sound) {
      if (!reading_.decodes_sound || !info.is_readable()) continue;
      auto track = std::make_unique<JoinedSound>(info);
      joined_sound_.push_back(track.get());
      sound_.emplace_back(*PcmParametersOf({.format = info.format,
                                            .sample_rate = static_cast<uint32_t>(info.sample_rate),
                                            .channels = static_cast<uint32_t>(info.channels())}),
                          info, clip_, std::move(track));
    }
  }

  // One frame's duration tells nothing of a rate either.
  [[nodiscard]] bool HasVariableTiming(const std::string& path) const {
    const auto input = VideoInput::Open(
        {.path = path, .max_pixels = reading_.max_pixels, .reads_pictures = false}, contexts_);
    while (!input->timeline().is_variable() && input->Skip()) {
    }
    return input->timeline().is_variable() || input->index() == 0;
  }

  // The rate of a clip with variable timing is only that of its commonest frames, so it differs
  // from part to part. The rate that such parts' frames state does not.
  [[nodiscard]] bool AreOfVariableTiming(const VideoInput& later) const {
    const kiln_stream_info stream = CopiedStreamOf(later);
    if (later.clip().frame_rate() == clip_.frame_rate() || stream.codec != stream_.codec ||
        stream.codec != KILN_CODEC_PRORES)
      return false;
    const auto rate_in_frames = [](const VideoInput& part) {
      const kiln_stream_info own = Probe(KILN_CODEC_PRORES, part.reader()->Frame());
      return std::pair(own.rate_numerator, own.rate_denominator);
    };
    if (rate_in_frames(later) != rate_in_frames(*part_)) return false;
    return rate_in_frames(later).first != 0 || HasVariableTiming(later.options().path) ||
           HasVariableTiming(paths_.front());
  }

  // While the first part is in hand.
  void Admit(const VideoInput& later) {
    if (const auto difference = FindDifference(*part_, later, AreOfVariableTiming(later))) {
      throw FileError(later.clip().name,
                      "cannot be joined to {}, since they differ in {}: it has {}, and {} has {}",
                      paths_.front(), difference->name, difference->second, paths_.front(),
                      difference->first);
    }
    // These measure the pictures, so the join has the highest of them.
    kiln_hdr_levels& levels = clip_.presentation.hdr;
    levels.max_content = std::max(levels.max_content, later.clip().presentation.hdr.max_content);
    levels.max_average = std::max(levels.max_average, later.clip().presentation.hdr.max_average);
    for (const std::string& extra : later.clip().extras) clip_.AddExtra(extra);
  }

  void BeginPart() {
    // The file may have changed since it was admitted.
    if (CopiedStreamOf(*part_).codec != stream_.codec ||
        part_->tracks().sound().size() != joined_sound_.size())
      throw FileError(part_->clip().name, "has changed since the join began");
    part_start_ = end_;
    first_time_ = StartOf(*part_, index_);
    for (size_t i = 0; SoundTrack & track : part_->tracks().sound())
      joined_sound_[i++]->BeginPart(track, track.PositionAt(first_time_, part_->timeline().tick()));
    const std::string own = Timecodes(part_->clip(), part_->timeline(), 0).At(part_->time().start);
    if (index_ == 0) {
      timecodes_.emplace(part_->clip(), part_->timeline(), 0);
    } else if (!retimed_clip_ && !own.empty() && own != timecodes_->At(end_)) {
      retimed_clip_ = part_->clip().name;
    }
  }

  void EndPart() {
    for (JoinedSound* track : joined_sound_)
      is_followed() ? track->EndPart(PositionIn(*track, end_)) : track->RunOut();
    NoteDamage();
  }

  // The part has said what it is.
  void NoteDamage() {
    part_->ReportTracksDamage();
    if (part_->is_damaged() && std::exchange(last_damaged_, index_) != index_)
      damage_.push_back(fmt::format("has only what could be read of {}", part_->clip().name));
  }

  Contexts& contexts_;
  std::vector<std::string> paths_;
  InputOptions reading_;
  kiln_stream_info stream_{};
  std::vector<JoinedSound*> joined_sound_;  // The sound tracks own them.
  std::optional<Timecodes> timecodes_;
  std::optional<std::string> retimed_clip_;
  std::optional<size_t> last_damaged_;

  size_t index_ = 0;
  std::unique_ptr<VideoInput> part_;
  // Where the part starts, in the join's ticks and in its own.
  int64_t part_start_ = 0;
  int64_t first_time_ = 0;
  int64_t end_ = 0;  // Of the frame in hand.
};

}  // namespace

std::unique_ptr<CodedReader> ReadJoined(const InputOptions& options, Contexts& contexts) {
  return std::make_unique<JoinedReader>(options, contexts);
}

}  // namespace kiln::cli
