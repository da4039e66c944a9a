#include "input/movie_reader.hpp"

#include "ffmpeg/container.hpp"
#include "input/movie_sound.hpp"

namespace kiln::cli {
namespace {

class MovieReader final : public CodedReader, Tracks {
 public:
  MovieReader(std::unique_ptr<InputFile> file, std::unique_ptr<MovieFile> movie, bool decodes_sound)
      : file_(std::move(file)), movie_(std::move(movie)), place_{.stream = movie_->info().stream} {
    movie_->TakeOver();
    movie_->DescribePictures(clip_);
    movie_->DescribeContainer(clip_);
    if (movie_->info().container != KILN_CONTAINER_QUICKTIME) return;
    clip_.origin = FindOrigin();
    DescribeSound(decodes_sound);
  }

  [[nodiscard]] Tracks& tracks() override { return *this; }
  [[nodiscard]] const kiln_stream_info& stream() const override { return *place_.stream; }
  [[nodiscard]] const kiln_stream_info& container() const override {
    return *movie_->info().declared;
  }
  [[nodiscard]] size_t frame_size() const override { return place_.size; }
  [[nodiscard]] kiln_salvage salvage() const override { return movie_->movie().Describe().salvage; }
  [[nodiscard]] bool is_live() const override { return file_->is_live(); }

  [[nodiscard]] std::optional<double> ShareRead() const override {
    const std::optional<uint64_t> size = file_->size();
    if (file_->is_live() || !size) return std::nullopt;
    return static_cast<double>(place_.offset + place_.size) / static_cast<double>(*size);
  }

  std::optional<FrameTime> Advance() override {
    try {
      place_ = movie_->movie().Locate(next_index_);
    } catch (const Error& error) {
      if (error.status() == KILN_ERROR_INVALID_ARGUMENT) return std::nullopt;
      movie_->Fail(error);
    }
    ++next_index_;
    is_read_ = false;
    // Only reading a frame shows whether a pipe has all of it.
    if (file_->is_live()) Frame();
    return FrameTime{place_.time.start, place_.time.duration};
  }

  std::span<uint8_t> WritableFrame() override {
    if (place_.size > capacity_) {
      capacity_ = size_t{place_.size} + place_.size / 8;
      // Memory is touched only as bytes arrive, whatever size the file claims.
      frame_ = std::make_unique_for_overwrite<uint8_t[]>(capacity_);
    }
    size_t size = place_.size;
    if (!is_read_) {
      const kiln_status status =
          kiln_movie_read(movie_->movie().get(), next_index_ - 1, frame_.get(), capacity_, &size);
      if (status != KILN_OK) movie_->Fail({status, kiln_last_error()});
    }
    is_read_ = true;
    return {frame_.get(), size};
  }

 private:
  [[nodiscard]] std::span<const kiln_sound_track> MoviesSound() const {
    return {movie_->info().sound, movie_->info().sound_count};
  }

  [[nodiscard]] int64_t FindOrigin() const {
    // A first frame that fails is reported when it is read.
    auto first = Sized<kiln_movie_packet>();
    kiln_movie_locate(movie_->movie().get(), KILN_VIDEO_TRACK, 0, &first);
    int64_t origin = av_rescale_q(first.time.start, clip_.time_base, AV_TIME_BASE_Q);
    for (const kiln_sound_track& track : MoviesSound()) {
      if (track.end > track.start)
        origin = std::min(origin, av_rescale(track.start, AV_TIME_BASE, track.sample_rate));
    }
    return origin;
  }

  // libavformat knows how each codec's settings are stored, so it reads the header for those.
  void DescribeSound(bool decodes_sound) {
    std::optional<TrackParameters> compressed;
    for (uint32_t index = 0; const kiln_sound_track& track : MoviesSound()) {
      AvOwner<AVCodecParameters> parameters;
      if (track.format == KILN_SOUND_COMPRESSED) {
        if (!compressed) compressed = ReadTrackParameters(*file_);
        parameters = std::move((*compressed)[static_cast<int>(track.id)]);
      } else if (track.format != KILN_SOUND_UNREADABLE) {
        parameters = PcmParametersOf(track);
      }
      SoundInfo& info =
          clip_.sound.emplace_back(parameters ? DescribeSoundOf(*parameters, SpeakersOf(track))
                                              : SoundInfo{.codec = track.codec});
      info.is_disabled = track.is_disabled != 0;
      info.tags = TrackTags(track.title, track.language);
      if (decodes_sound && info.is_readable())
        sound_.emplace_back(*parameters, info, clip_, OpenMovieSound(*movie_, *file_, index));
      ++index;
    }
  }

  std::unique_ptr<InputFile> file_;
  std::unique_ptr<MovieFile> movie_;
  uint64_t next_index_ = 0;
  kiln_movie_packet place_;
  bool is_read_ = false;
  std::unique_ptr<uint8_t[]> frame_;
  size_t capacity_ = 0;
};

}  // namespace

std::unique_ptr<CodedReader> ReadMovie(std::unique_ptr<InputFile> file,
                                       std::unique_ptr<MovieFile> movie, bool decodes_sound) {
  return std::make_unique<MovieReader>(std::move(file), std::move(movie), decodes_sound);
}

}  // namespace kiln::cli
