#include "demuxer.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "container.hpp"
#include "messages.hpp"
#include "sequence.hpp"
#include "size_limits.hpp"

namespace kiln::cli {
namespace {

// Tracks are interleaved far more closely than this.
constexpr int kMostFramesAheadOfSound = 600;
// Tracks that start together have all shown a packet by then.
constexpr int kMostFramesToFindOrigin = 16;
constexpr size_t kMostPacketsToFindOrigin = 1000;
// A stated duration may count a last packet whose own length is not stated.
constexpr double kSecondsOfSlack = 0.25;

}  // namespace

Demuxer::Demuxer(std::unique_ptr<File> file, uint64_t max_pixels, bool decodes_sound)
    : file_(std::move(file)),
      io_(file_->OpenAvio(File::Access::kRead)),
      input_(OpenContainer(*file_, *io_, max_pixels)) {
  Describe(file_->name());
  for (const SoundInfo& info : clip_.sound) {
    if (decodes_sound && info.pcm != AV_CODEC_ID_NONE)
      sound_.emplace_back(*input_->streams[info.stream_index], info, clip_);
  }
}

Demuxer::Demuxer(const std::string& pattern, uint64_t max_pixels) {
  const SequenceNumbers numbers = FindSequence(pattern);
  image_count_ = numbers.count;
  input_ = OpenNumberedImages(pattern, numbers.first, max_pixels);
  Describe(pattern);
}

void Demuxer::Describe(const std::string& name) {
  video_ = &FindMainVideo(*input_, name);
  clip_ = DescribeClip(*input_, *video_, name);
  listed_tracks_ = input_->nb_streams;
  // What starts before 0 only primes a sound decoder.
  clip_.origin = std::max<int64_t>(FindOrigin(), 0);
}

// libavformat finds the start only by probing, which ProRes goes without.
int64_t Demuxer::FindOrigin() {
  if (input_->start_time != AV_NOPTS_VALUE || clip_.codec != "prores") return input_->start_time;
  std::set<int> unseen{video_->index};
  for (const SoundInfo& info : clip_.sound) unseen.insert(info.stream_index);
  int64_t origin = INT64_MAX;
  const auto see = [&](const AVStream& track, int64_t time) {
    if (time != AV_NOPTS_VALUE && unseen.erase(track.index) != 0)
      origin = std::min(origin, av_rescale_q(time, track.time_base, {1, AV_TIME_BASE}));
  };
  for (const AVStream* track : TracksOf(*input_)) see(*track, track->start_time);
  for (int frames = 0; origin > 0 && !unseen.empty() && frames < kMostFramesToFindOrigin &&
                       read_ahead_.size() < kMostPacketsToFindOrigin;) {
    auto& [packet, result] = read_ahead_.emplace_back(Own(av_packet_alloc()), 0);
    result = ReadPastDamage(*packet);
    if (result < 0) break;
    see(*input_->streams[packet->stream_index], packet->pts);
    frames += packet->stream_index == video_->index ? 1 : 0;
  }
  return origin != INT64_MAX ? origin : 0;
}

std::optional<double> Demuxer::ShareRead() const {
  return file_ ? file_->ShareRead() : static_cast<double>(packets_) / image_count_;
}

// A demuxer asks to be called again when it has searched for a while without finding a packet.
int Demuxer::ReadPastDamage(AVPacket& packet) {
  for (bool is_first_try = true;; is_first_try = false) {
    const int64_t position = io_ ? avio_tell(io_.get()) : 0;
    const int result = av_read_frame(input_.get(), &packet);
    if (result != AVERROR(EAGAIN) || !io_ || avio_tell(io_.get()) <= position) return result;
    if (is_first_try)
      damage_.push_back(fmt::format("a part after frame {} is unreadable", packets_));
  }
}

// Of any track. False at the end.
bool Demuxer::ReadPacket() {
  av_packet_unref(packet_.get());
  int result = 0;
  if (read_ahead_.empty()) {
    result = ReadPastDamage(*packet_);
  } else {
    std::tie(packet_, result) = std::move(read_ahead_.front());
    read_ahead_.pop_front();
  }
  const bool has_ended = result == AVERROR_EOF;
  if (result < 0) CheckClaimedSize();
  if (!has_ended) CheckAv(result, clip_.name, fmt::format("read frame {}", packets_));
  if (!has_ended && packet_->pts != AV_NOPTS_VALUE) {
    const double end = static_cast<double>(packet_->pts) + static_cast<double>(packet_->duration);
    seconds_read_ =
        std::max(seconds_read_, end * av_q2d(input_->streams[packet_->stream_index]->time_base));
  }
  for (SoundTrack& track : sound_) {
    if (has_ended) track.End();
    if (!has_ended && packet_->stream_index == track.stream_index()) track.Add(*packet_);
  }
  return !has_ended;
}

// libavformat allocates no more than the file holds, so this only names why a frame is missing.
void Demuxer::CheckClaimedSize() const {
  const AVIndexEntry* entry = avformat_index_get_entry(video_, static_cast<int>(packets_));
  constexpr int kSizeBits = (1 << 30) - 1;  // The field is signed.
  if (clip_.container == "mov" && entry != nullptr)
    CheckFrameSize(clip_.name, packets_, entry->size & kSizeBits, SizeOf(*video_->codecpar));
}

// libavformat passes over a partial Y4M frame, and a movie whose header promises more.
bool Demuxer::EndedEarly() const {
  if (clip_.container == "yuv4mpegpipe") return avio_tell(io_.get()) > end_of_last_packet_;
  // What is written to a pipe can only guess its duration.
  if ((clip_.container == "matroska" || clip_.container == "mxf") && io_->seekable != 0) {
    const double stated = clip_.container == "mxf"
                              ? static_cast<double>(video_->duration) * av_q2d(video_->time_base)
                              : static_cast<double>(input_->duration) / AV_TIME_BASE;
    const double slack = std::max(kSecondsOfSlack, 1.5 * av_q2d(FramePeriodOf(clip_)));
    return input_->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE &&
           seconds_read_ < stated - slack;
  }
  return video_->nb_frames > 0 && packets_ < avformat_index_get_entries_count(video_);
}

const AVPacket* Demuxer::Next() {
  do {
    if (ReadPacket()) continue;
    if (EndedEarly()) throw FileError(clip_.name, "is cut off in frame {}", packets_);
    return nullptr;
  } while (packet_->stream_index != video_->index);
  if ((packet_->flags & AV_PKT_FLAG_CORRUPT) != 0 && io_ && avio_feof(io_.get()) != 0) {
    CheckClaimedSize();
    throw FileError(clip_.name, "is cut off in frame {}", packets_);
  }
  end_of_last_packet_ = packet_->pos + packet_->size;
  ++packets_;
  return packet_.get();
}

const AVPacket* Demuxer::NextShown() {
  const AVPacket* packet = Next();
  while (packet != nullptr && (packet->flags & AV_PKT_FLAG_DISCARD) != 0) packet = Next();
  return packet;
}

std::vector<std::string> Demuxer::TakeDamage() {
  if (std::ranges::any_of(sound_, &SoundTrack::is_damaged) &&
      !std::exchange(has_damaged_sound_, true))
    damage_.emplace_back("some of its sound is damaged, and became silence");
  return std::exchange(damage_, {});
}

void Demuxer::ReadSoundUntil(int64_t time, AVRational tick) {
  const auto is_behind = [&](SoundTrack& track) {
    return track.IsShortOf(track.PositionAt(time, tick));
  };
  for (int frames = 0; frames < kMostFramesAheadOfSound && std::ranges::any_of(sound_, is_behind) &&
                       ReadPacket();) {
    frames += packet_->stream_index == video_->index ? 1 : 0;
  }
}

}  // namespace kiln::cli
