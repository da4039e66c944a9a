#include "input/sound_file.hpp"

#include "ffmpeg/container.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// Each track has a reader of its own, so that none has to hold packets for another.
class TrackReader {
 public:
  explicit TrackReader(const std::string& path)
      : file_(path),
        io_(file_.OpenAvio()),
        container_(OpenContainer(file_, *io_, UINT32_MAX, Content::kSound)) {}

  [[nodiscard]] const InputFile& file() const { return file_; }
  [[nodiscard]] const AVFormatContext& container() const { return *container_; }

  void KeepOnly(int track) {
    track_ = track;
    for (AVStream* other : TracksOf(*container_)) {
      if (other->index != track) other->discard = AVDISCARD_ALL;
    }
  }

  const AVPacket* Next() {
    do {
      av_packet_unref(packet_.get());
      const int result = av_read_frame(container_.get(), packet_.get());
      if (result == AVERROR_EOF) return nullptr;
      CheckAv(result, file_.name(), "read it");
    } while (packet_->stream_index != track_);
    return packet_.get();
  }

 private:
  InputFile file_;
  AvOwner<AVIOContext> io_;
  AvOwner<AVFormatContext> container_;
  AvOwner<AVPacket> packet_ = Own(av_packet_alloc());
  int track_ = 0;
};

// In microseconds. Sound from a movie keeps its place against that movie's first frame.
int64_t StartOf(const AVFormatContext& container) {
  std::optional<int64_t> earliest;
  for (const AVStream* track : TracksOf(container)) {
    if (track->start_time == AV_NOPTS_VALUE) continue;
    const int64_t start = av_rescale_q(track->start_time, track->time_base, AV_TIME_BASE_Q);
    if (IsVideo(track)) return start;
    if (IsSound(track)) earliest = std::min(start, earliest.value_or(start));
  }
  // What comes before 0 only primes a decoder.
  return std::max<int64_t>(earliest.value_or(0), 0);
}

}  // namespace

SoundFile OpenSoundFile(const std::string& path, int64_t delay) {
  const auto first = std::make_shared<TrackReader>(path);
  const AVFormatContext& container = first->container();
  const Clip clip{.name = first->file().name(), .origin = StartOf(container) - delay};
  SoundFile sound;
  for (const AVStream* track : TracksOf(container)) {
    if (!IsSound(track)) continue;
    SoundInfo& info = sound.infos.emplace_back(DescribeSoundOf(*track->codecpar));
    LabelSound(container, *track, info);
    if (!info.is_readable())
      throw FileError(clip.name, "has {} sound, which cannot be decoded", Printable(info.codec));
    if (!sound.tracks.empty() && first->file().is_live())
      throw FileError(clip.name, "has several sound tracks, and so must be a file, not a pipe");
    const auto reader = sound.tracks.empty() ? first : std::make_shared<TrackReader>(path);
    reader->KeepOnly(track->index);
    sound.tracks.emplace_back(*track->codecpar, info, clip, track->time_base,
                              [reader] { return reader->Next(); });
  }
  if (sound.tracks.empty()) throw FileError(clip.name, "holds no sound");
  return sound;
}

}  // namespace kiln::cli
