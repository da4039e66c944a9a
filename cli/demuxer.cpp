#include "demuxer.hpp"

#include <span>
#include <utility>
#include <vector>

#include "labels.hpp"
#include "messages.hpp"
#include "sequence.hpp"

namespace kiln::cli {
namespace {

constexpr const char* kUnreadableAdvice = "check that it is a whole video or image file";
// Tracks are interleaved far more closely than this.
constexpr int kMostFramesAheadOfSound = 600;
// A stated duration may count a last packet whose own length is not stated.
constexpr double kSecondsOfSlack = 0.25;

}  // namespace

Demuxer::Demuxer(std::unique_ptr<File> file, uint64_t max_pixels, bool decodes_sound)
    : clip_{.name = file->name()},
      file_(std::move(file)),
      io_(file_->OpenAvio(File::Access::kRead)) {
  if (file_->Peek(1).empty()) throw FileError(clip_.name, "is empty");
  // The name only hints at the format, and must not pass for a pattern.
  Open("input." + ExtensionOf(clip_.name), nullptr, {});
  FindVideo(max_pixels);
  Describe();
  for (const AVStream* track : std::span(input_->streams, input_->nb_streams)) {
    if (track->codecpar->codec_type != AVMEDIA_TYPE_AUDIO) continue;
    const SoundInfo& info = clip_.sound.emplace_back(DescribeSound(*track));
    if (decodes_sound && info.pcm != AV_CODEC_ID_NONE) sound_.emplace_back(*track, info, clip_);
  }
}

Demuxer::Demuxer(const std::string& pattern, uint64_t max_pixels) : clip_{.name = pattern} {
  const SequenceNumbers numbers = FindSequence(pattern);
  image_count_ = numbers.count;
  Open("file:" + PercentPattern(pattern), av_find_input_format("image2"),
       {{"pattern_type", "sequence"}, {"start_number", std::to_string(numbers.first)}});
  FindVideo(max_pixels);
  Describe();
}

void Demuxer::Open(const std::string& url, const AVInputFormat* format, const Tags& options) {
  AVFormatContext* input = Own(avformat_alloc_context()).release();
  input->pb = io_.get();
  AVDictionary* dictionary = nullptr;
  SetTags(options, dictionary);
  // A playlist must not lead to the network.
  SetTags({{"protocol_whitelist", "file"}}, dictionary);
  const int result = avformat_open_input(&input, url.c_str(), format, &dictionary);
  av_dict_free(&dictionary);
  input_.reset(input);
  CheckAv(result, clip_.name, "read it as video", kUnreadableAdvice);
}

void Demuxer::FindVideo(uint64_t max_pixels) {
  bool has_prores = false;
  for (uint32_t i = 0; i < input_->nb_streams; ++i) {
    const AVCodecParameters& track = *input_->streams[i]->codecpar;
    has_prores = has_prores || track.codec_id == AV_CODEC_ID_PRORES;
    if (std::cmp_greater(int64_t{track.width} * track.height, max_pixels)) {
      throw FileError(clip_.name,
                      "a {}x{} picture is over the limit of {} pixels; see --max-pixels",
                      track.width, track.height, max_pixels);
    }
  }
  if (has_prores) {
    // Probing and parsing would run libavcodec's ProRes code, and the headers say all that we need.
    input_->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
  } else {
    std::vector<AVDictionary*> options(input_->nb_streams);
    for (AVDictionary*& track : options)
      av_dict_set_int(&track, "max_pixels", AvPixelLimit(max_pixels), 0);
    const int result = avformat_find_stream_info(input_.get(), options.data());
    for (AVDictionary*& track : options) av_dict_free(&track);
    CheckAv(result, clip_.name, "read it as video", kUnreadableAdvice);
  }

  const int index = av_find_best_stream(input_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0) throw FileError(clip_.name, "holds no video");
  video_ = input_->streams[index];
}

void Demuxer::Describe() {
  const std::string_view format = input_->iformat->name;
  AVRational rate = av_guess_frame_rate(input_.get(), video_, nullptr);
  if (rate.num <= 0 || rate.den <= 0) rate = video_->avg_frame_rate;
  if (rate.num <= 0 || rate.den <= 0 || format.ends_with("_pipe")) rate = {};
  const AVRational aspect = av_guess_sample_aspect_ratio(input_.get(), video_, nullptr);
  clip_.container = format.substr(0, format.find_first_of(",_"));
  clip_.codec = avcodec_get_name(video_->codecpar->codec_id);
  clip_.rate_numerator = rate.num;
  clip_.rate_denominator = rate.num != 0 ? rate.den : 0;
  clip_.aspect_numerator = aspect.num;
  clip_.aspect_denominator = aspect.num != 0 ? aspect.den : 0;
  if (rate.num != 0) clip_.time_base = video_->time_base;
  // What starts before 0 only primes a sound decoder.
  clip_.origin = std::max<int64_t>(input_->start_time, 0);
  if ((input_->iformat->flags & AVFMT_TS_DISCONT) != 0) clip_.longest_gap_seconds = 10;
  ReadLabels(*input_, *video_, clip_);
}

std::optional<double> Demuxer::ShareRead() const {
  return file_ ? file_->ShareRead() : static_cast<double>(packets_) / image_count_;
}

// Of any track. False at the end.
bool Demuxer::ReadPacket() {
  av_packet_unref(packet_.get());
  const int result = av_read_frame(input_.get(), packet_.get());
  const bool has_ended = result == AVERROR_EOF;
  if (!has_ended) CheckAv(result, clip_.name, fmt::format("read frame {}", packets_));
  if (!has_ended && packet_->pts != AV_NOPTS_VALUE) {
    const double end = static_cast<double>(packet_->pts) + static_cast<double>(packet_->duration);
    seconds_read_ =
        std::max(seconds_read_, end * av_q2d(input_->streams[packet_->stream_index]->time_base));
  }
  for (SoundTrack& track : sound_) {
    if (has_ended) track.Decode(nullptr);
    if (!has_ended && packet_->stream_index == track.stream_index() && !track.Decode(packet_.get()))
      has_damaged_sound_ = true;
  }
  return !has_ended;
}

// libavformat passes over a partial Y4M frame, and a movie whose header promises more.
bool Demuxer::EndedEarly() const {
  if (Is("yuv4mpegpipe")) return avio_tell(io_.get()) > end_of_last_packet_;
  // What is written to a pipe can only guess its duration.
  if ((Is("matroska,webm") || Is("mxf")) && io_->seekable != 0) {
    const double stated = Is("mxf")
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

void Demuxer::ReadSoundUntil(int64_t time, AVRational tick) {
  const auto is_behind = [&](const SoundTrack& track) {
    return track.end() < track.PositionAt(time, tick);
  };
  for (int frames = 0; frames < kMostFramesAheadOfSound && std::ranges::any_of(sound_, is_behind) &&
                       ReadPacket();) {
    frames += packet_->stream_index == video_->index ? 1 : 0;
  }
}

}  // namespace kiln::cli
