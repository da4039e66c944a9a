#include "output/movie_writer.hpp"

#include <exception>

#include "framekiln/movie.hpp"
#include "support/file_names.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// Matroska's keys are in capitals.
const char* FindTag(const Tags& tags, std::string_view key) {
  const auto found =
      std::ranges::find(tags, key, [](const auto& tag) { return InLowerCase(tag.first); });
  return found != tags.end() ? found->second.c_str() : "";
}

kiln_sound_track TrackOf(const SoundInfo& info) {
  kiln_sound_track track{.format = info.format,
                         .sample_rate = static_cast<uint32_t>(info.sample_rate),
                         .channels = static_cast<uint32_t>(info.channels()),
                         .is_disabled = info.is_disabled ? 1U : 0U,
                         .title = FindTag(info.tags, "title")};
  if (info.speakers.size() <= std::size(track.speakers))
    std::ranges::copy(info.speakers, track.speakers);
  std::string_view(FindTag(info.tags, "language")).copy(track.language, 3);
  return track;
}

class MovieWriter final : public CodedWriter {
 public:
  MovieWriter(const WriterJob& job, const Context& context)
      : file_(job.output.path, job.output.rule), is_quicktime_(job.format == "mov") {
    if (is_quicktime_ && !file_.is_seekable())
      throw FileError(job.output.path,
                      "mov needs a file that can seek; for a pipe give --format mkv");
    const auto write = [](void* opaque, uint64_t offset, const void* data, size_t size) {
      MovieWriter& self = *static_cast<MovieWriter*>(opaque);
      try {
        self.file_.WriteAt(offset, {static_cast<const uint8_t*>(data), size});
        return KILN_OK;
      } catch (const std::exception&) {
        self.write_failure_ = std::current_exception();
        return KILN_ERROR_IO;
      }
    };
    // The frames say what colour the encoder has made of the clip's.
    kiln_stream_info stream = job.stream;
    if (!job.is_copy) stream.color = {};
    Try([&] {
      WithLabels(job, [&](const kiln_movie_info& labels) {
        recorder_.emplace(
            context, stream, labels,
            kiln_recorder_options{
                .write = write, .opaque = this, .takes_damage = job.is_copy ? 1U : 0U});
      });
    });
  }

  void Write(CodedFrame frame, FrameTime time) override {
    Try([&] { recorder_->Write(frame, kiln_frame_time{time.start, time.duration}); });
    is_quicktime_ ? file_.MarkUsable() : file_.MarkWhole();
  }

  void WriteSound(const SoundChunk& sound) override {
    Try([&] { recorder_->WriteSound(static_cast<uint32_t>(sound.track), std::span(sound.bytes)); });
  }

  void Finish() override {
    Try([&] { recorder_->Finish(); });
    file_.Commit();
  }

 private:
  void Try(const std::function<void()>& work) const {
    try {
      work();
    } catch (const Error& error) {
      if (write_failure_) std::rethrow_exception(write_failure_);
      throw FileError(file_.name(), "{}", error.what());
    }
  }

  // The labels point to memory that lasts only for the call.
  static void WithLabels(const WriterJob& job,
                         const std::function<void(const kiln_movie_info&)>& use) {
    const auto ticks = static_cast<uint32_t>(job.tick.den);
    if (job.format != "mov") {
      use({.container = job.format == "icpf" ? KILN_CONTAINER_BARE_PRORES : KILN_CONTAINER_PWV1,
           .ticks_per_second = ticks});
      return;
    }
    const Clip& clip = job.clip;
    std::vector<kiln_sound_track> sound;
    for (const SoundInfo& info : clip.sound) {
      if (info.is_readable()) sound.push_back(TrackOf(info));
    }
    Tags keys;
    for (const auto& [key, value] : clip.tags)
      keys[clip.container == "matroska" ? InLowerCase(key) : key] = value;
    std::vector<kiln_tag> tags;
    for (const auto& [key, value] : keys) tags.push_back({key.c_str(), value.c_str()});
    const Presentation& shown = clip.presentation;
    kiln_movie_info labels{
        .ticks_per_second = ticks,
        .is_mirrored = shown.is_mirrored ? 1U : 0U,
        .rotation = shown.rotation,
        .alpha_mode = job.stream.alpha_depth != 0 ? shown.alpha_mode : KILN_ALPHA_STRAIGHT,
        .clean_aperture = shown.clean_aperture,
        .hdr = shown.hdr,
        .gamma = shown.gamma,
        .log_curve = shown.log_curve.c_str(),
        .icc_profile = shown.icc_profile.data(),
        .icc_profile_size = static_cast<uint32_t>(shown.icc_profile.size()),
        .timecode_count = static_cast<uint32_t>(job.timecodes.list().size()),
        .timecodes = job.timecodes.list().data(),
        .reel = clip.reel.c_str(),
        .title = FindTag(clip.video_tags, "title"),
        .tag_count = static_cast<uint32_t>(tags.size()),
        .tags = tags.data(),
        .sound = sound.data(),
        .sound_count = static_cast<uint32_t>(sound.size())};
    std::string_view(FindTag(clip.video_tags, "language")).copy(labels.language, 3);
    use(labels);
  }

  OutputFile file_;
  bool is_quicktime_;
  std::exception_ptr write_failure_;
  std::optional<Recorder> recorder_;  // Last, since its end finishes a recording that has failed.
};

}  // namespace

std::unique_ptr<CodedWriter> WriteMovie(const WriterJob& job, const Context& context) {
  return std::make_unique<MovieWriter>(job, context);
}

}  // namespace kiln::cli
