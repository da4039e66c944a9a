#include "ffmpeg/demuxer.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ffmpeg/labels.hpp"
#include "ffmpeg/pulldown.hpp"
#include "input/matroska_header.hpp"
#include "input/movie_sound.hpp"
#include "input/stated_length.hpp"
#include "input/timeline.hpp"
#include "support/messages.hpp"
#include "support/sequence.hpp"
#include "support/y4m_header.hpp"

namespace kiln::cli {
namespace {

// Tracks are interleaved far more closely than this.
constexpr int kMostFramesAheadOfSound = 600;
// Sound that is further behind is not waited for.
constexpr double kMostSecondsHeld = 1;
constexpr int64_t kMostBytesHeld = 64 << 20;
// Tracks that start together have all shown a packet by then.
constexpr size_t kMostFramesToFindOrigin = 16;
constexpr size_t kMostPacketsToFindOrigin = 1000;
// Sound that starts this little before 0 only primes its decoder.
constexpr int64_t kLongestPriming = AV_TIME_BASE / 5;
// A stated duration may count a last packet whose own length is not stated.
constexpr double kSecondsOfSlack = 0.25;

// An animated AVIF also has its first picture as a still, and each is followed by its alpha.
AVStream& FindHeifPictures(const AVFormatContext& container, const std::string& name) {
  if (container.nb_streams == 0) throw FileError(name, "holds no video");
  return **std::ranges::max_element(TracksOf(container), {}, &AVStream::nb_frames);
}

}  // namespace

Demuxer::Demuxer(std::unique_ptr<InputFile> file, uint64_t max_pixels)
    : file_(std::move(file)),
      io_(file_->OpenAvio()),
      input_(OpenContainer(*file_, *io_, max_pixels)) {
  clip_.name = file_->name();
}

Demuxer::Demuxer(std::unique_ptr<InputFile> file, std::unique_ptr<MovieFile> movie,
                 uint64_t max_pixels, bool decodes_sound)
    : file_(std::move(file)), movie_(std::move(movie)) {
  clip_.name = file_->name();
  const bool is_heif = IsHeif(*file_);
  if (is_heif) alpha_ = InspectHeif(*file_);
  io_ = file_->OpenAvio();
  input_ = OpenContainer(*file_, *io_, max_pixels);
  Describe(is_heif ? FindHeifPictures(*input_, clip_.name) : FindMainVideo(*input_, clip_.name),
           decodes_sound);
  if (is_heif) std::erase(clip_.extras, kOtherVideoTracks);
  if (clip_.container == "matroska") ReadMatroskaLabels(file_->header(), video_->index, clip_);
  if (movie_ && std::cmp_equal(movie_->info().id, video_->id)) movie_->DescribePictures(clip_);
  color_ = ReadY4mColor(file_->header());
}

Demuxer::Demuxer(std::unique_ptr<InputFile> file, const RawLayout& layout, uint64_t max_pixels)
    : file_(std::move(file)),
      io_(file_->OpenAvio()),
      input_(OpenRawPictures(*file_, *io_, layout, max_pixels)) {
  clip_.name = file_->name();
  Describe(FindMainVideo(*input_, clip_.name), false);
}

Demuxer::Demuxer(const std::string& pattern, uint64_t max_pixels) {
  const SequenceNumbers numbers = FindSequence(pattern);
  first_image_ = numbers.first;
  image_count_ = numbers.count;
  clip_.name = pattern;
  input_ = OpenNumberedImages(pattern, numbers.first, max_pixels);
  Describe(FindMainVideo(*input_, pattern), false);
}

std::unique_ptr<Demuxer> Demuxer::OpenAlpha(uint64_t max_pixels) {
  if (!alpha_) return nullptr;
  std::unique_ptr<Demuxer> alpha(
      new Demuxer(std::make_unique<InputFile>(clip_.name, std::move(alpha_->file)), max_pixels));
  const std::span<AVStream*> tracks = TracksOf(*alpha->input_);
  if (tracks.empty()) throw FileError(clip_.name, "has alpha that cannot be read");
  alpha->Describe(*tracks[std::min<size_t>(video_->index + 1, tracks.size() - 1)], false);
  return alpha;
}

void Demuxer::Describe(AVStream& video, bool decodes_sound) {
  video_ = &video;
  DescribeClip(*input_, video, clip_);
  FindPulldown();
  clip_.origin = FindOrigin();
  listed_tracks_ = input_->nb_streams;
  sound_by_index_.emplace();
  for (const AVStream* track : TracksOf(*input_)) {
    if (IsSound(track)) DescribeSound(*track, decodes_sound);
  }
  HandOutSound();
}

void Demuxer::FindPulldown() {
  while (frames_.size() < PacketsToFindPulldown(*video_->codecpar) &&
         held_bytes_ < kMostBytesHeld && ReadAhead()) {
  }
  const std::optional<Pulldown> pulldown = cli::FindPulldown(*video_->codecpar, frames_);
  if (!pulldown) return;
  clip_.pulldown_rate = pulldown->video_rate;
  clip_.rate_numerator = pulldown->film_rate.num;
  clip_.rate_denominator = pulldown->film_rate.den;
}

// libavformat finds the tracks' starts only by probing, which ProRes goes without.
int64_t Demuxer::FindOrigin() {
  std::map<int, int64_t> starts;
  const auto see = [&](const AVStream* track, int64_t time) {
    if (time != AV_NOPTS_VALUE && (track == video_ || IsSound(track)))
      starts.try_emplace(track->index, av_rescale_q(time, track->time_base, AV_TIME_BASE_Q));
  };
  for (const AVStream* track : TracksOf(*input_)) see(track, track->start_time);
  const size_t track_count = 1 + std::ranges::count_if(TracksOf(*input_), IsSound);
  while (clip_.codec == "prores" && starts.size() < track_count &&
         frames_.size() < kMostFramesToFindOrigin &&
         other_packets_.size() < kMostPacketsToFindOrigin && ReadAhead()) {
    for (const auto* packets : {&frames_, &other_packets_}) {
      if (!packets->empty())
        see(input_->streams[packets->back()->stream_index], packets->back()->pts);
    }
  }
  if (starts.empty()) return 0;
  const int64_t earliest = std::ranges::min(starts | std::views::values);
  const bool only_primes =
      earliest < 0 && earliest > -kLongestPriming && starts[video_->index] >= 0;
  return only_primes ? 0 : earliest;
}

void Demuxer::DescribeSound(const AVStream& stream, bool decodes_sound) {
  const std::span<const kiln_sound_track> of_movie =
      movie_ ? std::span(movie_->info().sound, movie_->info().sound_count)
             : std::span<const kiln_sound_track>();
  const auto same =
      std::ranges::find(of_movie, static_cast<uint32_t>(stream.id), &kiln_sound_track::id);
  const bool is_known = same != of_movie.end();
  // libavformat cuts sound only between its packets, except at the very start.
  const bool is_pcm = is_known && same->format < KILN_SOUND_COMPRESSED;
  const bool is_cut_by_library = is_known && !is_live() && (is_pcm || same->edit_count > 1);
  const AvOwner<AVCodecParameters> pcm =
      is_cut_by_library && is_pcm ? PcmParametersOf(*same) : nullptr;
  const AVCodecParameters& parameters = pcm ? *pcm : *stream.codecpar;

  SoundInfo& info = clip_.sound.emplace_back(
      DescribeSoundOf(parameters, is_known ? SpeakersOf(*same) : Speakers()));
  info.codec = avcodec_get_name(stream.codecpar->codec_id);
  LabelSound(*input_, stream, info);
  if (!decodes_sound || !info.is_readable()) return;
  if (is_cut_by_library) {
    sound_.emplace_back(parameters, info, clip_,
                        OpenMovieSound(*movie_, *file_, same - of_movie.begin()));
  } else {
    (*sound_by_index_)[stream.index] =
        &sound_.emplace_back(parameters, info, clip_, stream.time_base);
  }
}

std::optional<std::string> Demuxer::ImageName(int64_t time) const {
  if (time < 0 || time >= image_count_) return std::nullopt;
  return NumberedPath(clip_.name, first_image_ + static_cast<int>(time));
}

std::optional<double> Demuxer::ShareRead() const {
  return file_ ? file_->ShareRead() : static_cast<double>(frames_read_) / image_count_;
}

// A demuxer asks to be called again when it has searched for a while without finding a packet.
int Demuxer::ReadPastDamage(AVPacket& packet) {
  for (bool is_first_try = true;; is_first_try = false) {
    const int64_t position = io_ ? avio_tell(io_.get()) : 0;
    const int result = av_read_frame(input_.get(), &packet);
    if (result != AVERROR(EAGAIN) || !io_ || avio_tell(io_.get()) <= position) return result;
    if (is_first_try)
      damage_.push_back(fmt::format("a part after frame {} is unreadable", frames_read_));
  }
}

// Of any track.
void Demuxer::ReadPacket() {
  auto packet = Own(av_packet_alloc());
  const int result = ReadPastDamage(*packet);
  has_ended_ = result < 0;
  const bool is_frame = !has_ended_ && packet->stream_index == video_->index;
  // A broadcast's recording may stop anywhere, so there only a partial frame counts.
  const bool is_partial = (packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && io_ &&
                          avio_feof(io_.get()) != 0 &&
                          (is_frame || (input_->iformat->flags & AVFMT_TS_DISCONT) == 0);
  if (is_partial || (has_ended_ && EndedEarly())) {
    if (const auto image = ImageName(frames_read_)) throw FileError(*image, "cannot be read");
    throw FileError(clip_.name, "is cut off in frame {}", frames_read_);
  }
  if (result == AVERROR_EOF) return;
  CheckAv(result, clip_.name, fmt::format("read frame {}", frames_read_));

  if (packet->pts != AV_NOPTS_VALUE) {
    const double end = static_cast<double>(packet->pts) + static_cast<double>(packet->duration);
    seconds_read_ =
        std::max(seconds_read_, end * av_q2d(input_->streams[packet->stream_index]->time_base));
  }
  if (is_frame) {
    end_of_last_frame_ = packet->pos + packet->size;
    held_bytes_ += packet->size;
    ++frames_read_;
  }
  (is_frame ? frames_ : other_packets_).push_back(std::move(packet));
}

// False at the end.
bool Demuxer::ReadAhead() {
  if (has_ended_) return false;
  try {
    ReadPacket();
  } catch (const FileError&) {
    failure_ = std::current_exception();
    has_ended_ = true;
  }
  if (sound_by_index_) HandOutSound();
  return !has_ended_;
}

void Demuxer::HandOutSound() {
  for (; !other_packets_.empty(); other_packets_.pop_front()) {
    const auto track = sound_by_index_->find(other_packets_.front()->stream_index);
    if (track != sound_by_index_->end()) track->second->Add(*other_packets_.front());
  }
  if (has_ended_) std::ranges::for_each(sound_, &SoundTrack::End);
}

// libavformat passes over a partial Y4M frame, and a file whose header promises more.
bool Demuxer::EndedEarly() const {
  if (!file_) return frames_read_ < image_count_;
  if (clip_.container == "yuv4mpegpipe")
    return frames_read_ > 0 && avio_tell(io_.get()) > end_of_last_frame_;
  if (IsShorterThanStated(*file_, clip_.container)) return true;
  if (clip_.container == "flv" &&
      input_->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE && !is_live()) {
    const double slack = std::max(kSecondsOfSlack, 1.5 * av_q2d(FramePeriodOf(clip_)));
    return seconds_read_ < static_cast<double>(input_->duration) / AV_TIME_BASE - slack;
  }
  return video_->nb_frames > 0 && frames_read_ < avformat_index_get_entries_count(video_);
}

const AVPacket* Demuxer::Next() {
  while (frames_.empty() && ReadAhead()) {
  }
  if (frames_.empty() && failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  if (frames_.empty()) return nullptr;
  handed_out_ = std::move(frames_.front());
  frames_.pop_front();
  held_bytes_ -= handed_out_->size;
  return handed_out_.get();
}

const AVPacket* Demuxer::NextShown() {
  const AVPacket* packet = Next();
  while (packet != nullptr && (packet->flags & AV_PKT_FLAG_DISCARD) != 0) packet = Next();
  return packet;
}

// This lets a change in the sound be seen before its frame is written.
void Demuxer::AwaitSound(int64_t time, AVRational tick) {
  const auto is_behind = [&](SoundTrack& track) {
    return track.needs_reading_ahead() && track.IsShortOf(track.PositionAt(time, tick));
  };
  while (static_cast<double>(frames_.size()) < kMostSecondsHeld * clip_.frame_rate() &&
         held_bytes_ < kMostBytesHeld && std::ranges::any_of(sound_, is_behind) && ReadAhead()) {
  }
}

void Demuxer::FinishSound(int64_t time, AVRational tick) {
  const auto is_behind = [&](SoundTrack& track) {
    return track.IsShortOf(track.PositionAt(time, tick));
  };
  for (int frames = 0; frames < kMostFramesAheadOfSound && std::ranges::any_of(sound_, is_behind);
       ++frames) {
    if (Next() == nullptr) return;
  }
}

}  // namespace kiln::cli
