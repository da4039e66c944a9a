#include "sound.hpp"

#include <array>
#include <cstring>

extern "C" {
#include <libswresample/swresample.h>
}

#include "labels.hpp"
#include "messages.hpp"

namespace kiln::cli {
namespace {

// Recorders' timestamps wander by this much, and following them would click.
constexpr int kJittersASecond = 50;

AvOwner<AVCodecContext> OpenDecoder(const AVStream& stream) {
  const AVCodec* codec = avcodec_find_decoder(stream.codecpar->codec_id);
  if (codec == nullptr) return nullptr;
  auto decoder = Own(avcodec_alloc_context3(codec));
  decoder->pkt_timebase = stream.time_base;
  const bool opens = avcodec_parameters_to_context(decoder.get(), stream.codecpar) >= 0 &&
                     avcodec_open2(decoder.get(), codec, nullptr) >= 0;
  return opens ? std::move(decoder) : nullptr;
}

AVCodecID PcmFor(const AVCodecContext& decoder) {
  const AVSampleFormat format = av_get_packed_sample_fmt(decoder.sample_fmt);
  if (format == AV_SAMPLE_FMT_U8 || format == AV_SAMPLE_FMT_S16) return AV_CODEC_ID_PCM_S16LE;
  if (format == AV_SAMPLE_FMT_S32)
    return decoder.bits_per_raw_sample > 24 || decoder.codec_id == AV_CODEC_ID_PCM_S32LE ||
                   decoder.codec_id == AV_CODEC_ID_PCM_S32BE
               ? AV_CODEC_ID_PCM_S32LE
               : AV_CODEC_ID_PCM_S24LE;
  // Lossy codecs decode to floats too, but editors prefer whole numbers.
  const bool is_lossy =
      (avcodec_descriptor_get(decoder.codec_id)->props & AV_CODEC_PROP_LOSSY) != 0;
  return is_lossy ? AV_CODEC_ID_PCM_S24LE : AV_CODEC_ID_PCM_F32LE;
}

std::string NameOf(const AVChannelLayout& layout) {
  std::array<char, 512> name{};
  av_channel_layout_describe(&layout, name.data(), name.size());
  return name.data();
}

}  // namespace

SoundInfo DescribeSound(const AVStream& stream) {
  const AVCodecParameters& track = *stream.codecpar;
  const AvOwner<AVCodecContext> decoder =
      track.sample_rate > 0 && track.ch_layout.nb_channels > 0 ? OpenDecoder(stream) : nullptr;
  return {.stream_index = stream.index,
          .codec = avcodec_get_name(track.codec_id),
          .layout = NameOf(track.ch_layout),
          .channels = track.ch_layout.nb_channels,
          .sample_rate = track.sample_rate,
          .pcm = decoder ? PcmFor(*decoder) : AV_CODEC_ID_NONE,
          .disposition = stream.disposition,
          .tags = TagsOf(stream.metadata)};
}

void SoundTrack::FreeConverter::operator()(SwrContext* converter) const { swr_free(&converter); }

SoundTrack::SoundTrack(const AVStream& stream, const SoundInfo& info, const Clip& clip)
    : name_(clip.name),
      stream_index_(stream.index),
      time_base_(stream.time_base),
      sample_rate_(info.sample_rate),
      layout_(info.layout),
      pcm_(info.pcm),
      sample_bytes_(info.channels * av_get_bits_per_sample(info.pcm) / 8),
      longest_gap_(int64_t{clip.longest_gap_seconds} * info.sample_rate),
      origin_(PositionAt(clip.origin, {1, AV_TIME_BASE})),
      decoder_(Own(OpenDecoder(stream).release())) {}

void SoundTrack::Add(const AVPacket& packet) {
  // A decoder would take an empty packet for an error or for the end.
  if (packet.size != 0) packets_.push_back(Own(av_packet_clone(&packet)));
}

// False if there is nothing to decode.
bool SoundTrack::DecodeNext() {
  if (!decoder_ || (packets_.empty() && !has_ended_)) return false;
  int result =
      avcodec_send_packet(decoder_.get(), packets_.empty() ? nullptr : packets_.front().get());
  while (result >= 0) {
    result = avcodec_receive_frame(decoder_.get(), frame_.get());
    if (result >= 0) Append(*frame_);
  }
  is_damaged_ = is_damaged_ || (result != AVERROR(EAGAIN) && result != AVERROR_EOF);
  packets_.empty() ? decoder_.reset() : packets_.pop_front();
  return true;
}

bool SoundTrack::IsShortOf(int64_t position) {
  if (has_ended_) return false;
  while (end_ < position && DecodeNext()) DropTaken();
  return end_ < position;
}

void SoundTrack::Append(const AVFrame& frame) {
  Piece piece{end_, Convert(frame)};
  if (frame.best_effort_timestamp != AV_NOPTS_VALUE) {
    const int64_t offset = std::clamp(PositionAt(frame.best_effort_timestamp, time_base_),
                                      -INT64_MAX / 8, INT64_MAX / 8) -
                           origin_ - end_;
    if (offset > longest_gap_ || (has_started_ && offset < -sample_rate_)) {
      origin_ += offset;
    } else if (!has_started_ || std::abs(offset) > sample_rate_ / kJittersASecond) {
      piece.start += offset;
    }
  }
  has_started_ = true;
  end_ = EndOf(piece);
  pieces_.push_back(std::move(piece));
}

std::vector<uint8_t> SoundTrack::Convert(const AVFrame& frame) {
  AVSampleFormat format = pcm_ == AV_CODEC_ID_PCM_S16LE ? AV_SAMPLE_FMT_S16 : AV_SAMPLE_FMT_S32;
  if (pcm_ == AV_CODEC_ID_PCM_F32LE) format = AV_SAMPLE_FMT_FLT;
  // A broadcast may change from stereo to surround part of the way through.
  const std::string input =
      fmt::format("{} {} {}", frame.format, frame.sample_rate, NameOf(frame.ch_layout));
  if (std::exchange(converters_input_, input) != input) {
    AVChannelLayout from = frame.ch_layout;
    AVChannelLayout to = from;
    if (from.nb_channels * av_get_bits_per_sample(pcm_) != 8 * sample_bytes_)
      av_channel_layout_from_string(&to, layout_.c_str());
    SwrContext* made = nullptr;
    CheckAv(swr_alloc_set_opts2(&made, &to, format, sample_rate_, &from,
                                static_cast<AVSampleFormat>(frame.format), frame.sample_rate, 0,
                                nullptr),
            name_, "convert its sound");
    converter_.reset(made);
    CheckAv(swr_init(made), name_, "convert its sound");
  }

  const int room =
      CheckAv(swr_get_out_samples(converter_.get(), frame.nb_samples), name_, "convert its sound");
  std::vector<uint8_t> bytes(2 * sample_bytes_ * room);
  uint8_t* to = bytes.data();
  const int count =
      CheckAv(swr_convert(converter_.get(), &to, room,
                          const_cast<const uint8_t**>(frame.extended_data), frame.nb_samples),
              name_, "convert its sound");
  for (int64_t i = 0; pcm_ == AV_CODEC_ID_PCM_S24LE && i < sample_bytes_ * count / 3; ++i)
    std::memmove(to + 3 * i, to + 4 * i + 1, 3);
  bytes.resize(sample_bytes_ * count);
  return bytes;
}

void SoundTrack::DropTaken() {
  while (!pieces_.empty() && EndOf(pieces_.front()) <= taken_) pieces_.pop_front();
}

void SoundTrack::DropUntil(int64_t position) {
  taken_ = std::max(taken_, position);
  do {
    DropTaken();
  } while (end_ < taken_ && DecodeNext());
}

std::vector<uint8_t> SoundTrack::TakeUntil(int64_t position, int64_t filled) {
  position = std::min(position, taken_ + sample_rate_);
  while (end_ < position && DecodeNext()) DropTaken();
  position = std::max(std::min(position, std::max(end_, filled)), taken_);
  std::vector<uint8_t> bytes((position - taken_) * sample_bytes_);
  for (const Piece& piece : pieces_) {
    if (piece.start >= position) break;
    const int64_t first = std::max(piece.start, taken_);
    const int64_t count = std::min(EndOf(piece), position) - first;
    if (count > 0)
      std::copy_n(&piece.bytes[(first - piece.start) * sample_bytes_], count * sample_bytes_,
                  &bytes[(first - taken_) * sample_bytes_]);
  }
  DropUntil(position);
  return bytes;
}

}  // namespace kiln::cli
