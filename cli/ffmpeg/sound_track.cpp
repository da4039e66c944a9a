#include "ffmpeg/sound_track.hpp"

#include <functional>

#include "ffmpeg/speakers.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// Recorders' timestamps wander by this much, and following them would click.
constexpr int kJittersASecond = 50;

AvOwner<AVCodecContext> OpenDecoder(const AVCodecParameters& track, AVRational time_base,
                                    bool leaves_priming) {
  const AVCodec* codec = avcodec_find_decoder(track.codec_id);
  if (codec == nullptr) return nullptr;
  auto decoder = Own(avcodec_alloc_context3(codec));
  decoder->pkt_timebase = time_base;
  if (leaves_priming) decoder->flags2 |= AV_CODEC_FLAG2_SKIP_MANUAL;
  const bool opens = avcodec_parameters_to_context(decoder.get(), &track) >= 0 &&
                     avcodec_open2(decoder.get(), codec, nullptr) >= 0;
  return opens ? std::move(decoder) : nullptr;
}

kiln_sound_format PcmFor(const AVCodecContext& decoder) {
  const AVSampleFormat format = av_get_packed_sample_fmt(decoder.sample_fmt);
  if (format == AV_SAMPLE_FMT_U8 || format == AV_SAMPLE_FMT_S16) return KILN_SOUND_S16;
  if (format == AV_SAMPLE_FMT_S32) {
    const bool needs_32 =
        decoder.bits_per_raw_sample > 24 || av_get_exact_bits_per_sample(decoder.codec_id) == 32;
    return needs_32 ? KILN_SOUND_S32 : KILN_SOUND_S24;
  }
  // Lossy codecs decode to floats too, but editors prefer whole numbers.
  const bool is_lossy =
      (avcodec_descriptor_get(decoder.codec_id)->props & AV_CODEC_PROP_LOSSY) != 0;
  return is_lossy ? KILN_SOUND_S24 : KILN_SOUND_F32;
}

// Not the kinds that have a header in each packet, as on discs.
bool IsPlainPcm(AVCodecID codec) { return av_get_exact_bits_per_sample(codec) >= 8; }

}  // namespace

SoundInfo DescribeSoundOf(const AVCodecParameters& track, const Speakers& stated) {
  const AvOwner<AVCodecContext> decoder = track.sample_rate > 0 && track.ch_layout.nb_channels > 0
                                              ? OpenDecoder(track, {0, 1}, false)
                                              : nullptr;
  // A codec's own settings may tell what the container does not.
  const bool asks_decoder = decoder && track.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC &&
                            decoder->ch_layout.nb_channels > 0;
  const Speakers found = SpeakersOf(asks_decoder ? decoder->ch_layout : track.ch_layout);
  const bool is_stated = IsPlainPcm(track.codec_id) && stated.size() == found.size() &&
                         std::ranges::any_of(stated, std::identity());
  return {.codec = avcodec_get_name(track.codec_id),
          .speakers = is_stated ? stated : found,
          .sample_rate = track.sample_rate,
          .format = decoder ? PcmFor(*decoder) : KILN_SOUND_UNREADABLE};
}

SoundTrack::SoundTrack(const AVCodecParameters& track, const SoundInfo& info, const Clip& clip,
                       AVRational time_base, PacketSupply supply)
    : SoundTrack(track, info, clip, time_base, nullptr, std::move(supply)) {}

SoundTrack::SoundTrack(const AVCodecParameters& track, const SoundInfo& info, const Clip& clip,
                       std::unique_ptr<SoundSource> source)
    : SoundTrack(track, info, clip, {0, 1}, std::move(source), {}) {}

SoundTrack::SoundTrack(const AVCodecParameters& track, const SoundInfo& info, const Clip& clip,
                       AVRational time_base, std::unique_ptr<SoundSource> source,
                       PacketSupply supply)
    : name_(clip.name),
      info_(info),
      stated_speakers_(info.speakers),
      is_pcm_(IsPlainPcm(track.codec_id)),
      time_base_(source ? AVRational{1, source->sample_rate()} : time_base),
      longest_gap_seconds_(clip.longest_gap_seconds),
      origin_(PositionAt(clip.origin, AV_TIME_BASE_Q)),
      source_(std::move(source)),
      supply_(std::move(supply)),
      decoder_(Own(OpenDecoder(track, time_base_, source_ != nullptr).release())) {}

void SoundTrack::Add(const AVPacket& packet) {
  // A decoder would take an empty packet for an error or for the end.
  if (packet.size != 0) packets_.push_back(Own(av_packet_clone(&packet)));
}

void SoundTrack::Fetch() {
  try {
    while (packets_.empty() && !has_ended_) {
      const AVPacket* packet = supply_();
      has_ended_ = packet == nullptr;
      if (packet != nullptr) Add(*packet);
    }
  } catch (const FileError&) {
    has_ended_ = is_damaged_ = true;
  }
}

// PCM that is already as the track gives it needs neither decoding nor converting.
bool SoundTrack::PassThrough(const CutPacket& cut) {
  if (decoder_->codec_id != PcmCodecOf(info_.format) || time_base_.den != info_.sample_rate ||
      InUsualOrder(stated_speakers_) != stated_speakers_)
    return false;
  const std::span bytes(cut.packet->data, cut.packet->size);
  pieces_.push_back(
      {cut.start - origin_, cut.skip, cut.keep, nullptr, {bytes.begin(), bytes.end()}});
  end_ = pieces_.back().end();
  return true;
}

// False if there is nothing to decode.
bool SoundTrack::DecodeNext() {
  if (supply_) Fetch();
  std::optional<CutPacket> cut = decoder_ && source_ ? source_->Next() : std::nullopt;
  if (!decoder_ || (source_ ? !cut : packets_.empty() && !has_ended_)) return false;
  if (cut && PassThrough(*cut)) return true;
  if (cut) Add(*cut->packet);
  if (cut && packets_.empty()) return true;
  int result =
      avcodec_send_packet(decoder_.get(), packets_.empty() ? nullptr : packets_.front().get());
  while (result >= 0) {
    result = avcodec_receive_frame(decoder_.get(), frame_.get());
    if (result >= 0) Append(cut ? &*cut : nullptr);
  }
  is_damaged_ = is_damaged_ || (result != AVERROR(EAGAIN) && result != AVERROR_EOF);
  packets_.empty() ? decoder_.reset() : packets_.pop_front();
  return true;
}

void SoundTrack::DecodeUntil(int64_t position) {
  DropTaken();
  while (end_ < position && DecodeNext()) DropTaken();
}

bool SoundTrack::IsShortOf(int64_t position) {
  if (has_ended_ || !is_fed()) return false;
  DecodeUntil(position);
  return end_ < position;
}

bool SoundTrack::GoesPast(int64_t position) {
  DecodeUntil(position + 1);
  return end_ > position;
}

int64_t SoundTrack::StartOf(const AVFrame& frame) {
  const bool is_first = !std::exchange(has_started_, true);
  if (frame.best_effort_timestamp == AV_NOPTS_VALUE) return end_;
  const int64_t offset = std::clamp(PositionAt(frame.best_effort_timestamp, time_base_),
                                    -INT64_MAX / 8, INT64_MAX / 8) -
                         origin_ - end_;
  const int64_t rate = info_.sample_rate;
  if (offset > longest_gap_seconds_ * rate || (!is_first && offset < -rate)) {
    origin_ += offset;
    return end_;
  }
  return is_first || std::abs(offset) > rate / kJittersASecond ? end_ + offset : end_;
}

void SoundTrack::Append(CutPacket* cut) {
  const int64_t length = PositionAt(frame_->nb_samples, {1, std::max(frame_->sample_rate, 1)});
  Piece piece{.length = length, .frame = Own(av_frame_clone(frame_.get()))};
  if (cut == nullptr) {
    piece.start = StartOf(*frame_);
  } else {
    piece.start = PositionAt(cut->start, time_base_) - origin_;
    piece.skip = std::min(PositionAt(cut->skip, time_base_), length);
    piece.length = std::min(PositionAt(cut->keep, time_base_), length - piece.skip);
    // A packet may hold several frames.
    const auto in_cuts = [&](int64_t samples) {
      return av_rescale(samples, time_base_.den, info_.sample_rate);
    };
    cut->start += in_cuts(piece.length);
    cut->keep -= in_cuts(piece.length);
    cut->skip -= in_cuts(piece.skip);
  }
  if (piece.length <= 0) return;
  end_ = piece.end();
  pieces_.push_back(std::move(piece));
}

Speakers SoundTrack::SpeakersIn(const AVFrame& frame) const {
  return is_pcm_ ? stated_speakers_ : SpeakersOf(frame.ch_layout);
}

void SoundTrack::DropTaken() {
  while (!pieces_.empty() && pieces_.front().end() <= taken_) pieces_.pop_front();
}

void SoundTrack::DropUntil(int64_t position) {
  taken_ = std::max(taken_, position);
  if (source_) source_->SkipTo(av_rescale(taken_ + origin_, time_base_.den, info_.sample_rate));
  DecodeUntil(taken_);
}

const SoundInfo& SoundTrack::StartAt(int64_t position) {
  DropUntil(position);
  DecodeUntil(position + 1);
  if (!pieces_.empty() && pieces_.front().frame) {
    const AVFrame& frame = *pieces_.front().frame;
    info_.speakers = SpeakersIn(frame);
    const int rate = std::max(frame.sample_rate, 1);
    const auto rescale = [&](int64_t& samples) {
      samples = av_rescale(samples, rate, info_.sample_rate);
    };
    for (int64_t* samples : {&origin_, &taken_, &end_}) rescale(*samples);
    for (Piece& piece : pieces_) {
      for (int64_t* samples : {&piece.start, &piece.skip, &piece.length}) rescale(*samples);
    }
    info_.sample_rate = rate;
  }
  info_.speakers = InUsualOrder(info_.speakers);
  return info_;
}

std::optional<std::string> SoundTrack::ChangeUpTo(int64_t position) {
  if (is_pcm_) return std::nullopt;
  DecodeUntil(position + 1);
  for (Piece& piece : pieces_) {
    if (piece.start > position) break;
    Convert(piece);
  }
  return change_;
}

void SoundTrack::Convert(Piece& piece) {
  if (!piece.frame) return;
  const Speakers speakers = SpeakersIn(*piece.frame);
  const int rate = piece.frame->sample_rate;
  if (!change_ && !FitsInto(info_, rate, speakers)) {
    change_ = fmt::format("its sound from {} at {} Hz to {} at {} Hz", NameOf(info_.speakers),
                          info_.sample_rate, NameOf(speakers), rate);
  }
  piece.bytes = converter_.Convert(*piece.frame, speakers, info_, name_);
  piece.frame.reset();
  // A resampler gives its samples a little later, and not as many for every frame.
  if (rate == info_.sample_rate) return;
  const int64_t length = std::ssize(piece.bytes) / SampleBytesOf(info_);
  if (std::abs(piece.start - resampled_end_) < info_.sample_rate / kJittersASecond)
    piece.start = resampled_end_;
  piece = {piece.start, 0, length, nullptr, std::move(piece.bytes)};
  resampled_end_ = piece.end();
}

std::vector<uint8_t> SoundTrack::TakeUntil(int64_t position, int64_t filled) {
  position = std::min(position, taken_ + info_.sample_rate);
  DecodeUntil(position + info_.sample_rate / kJittersASecond);
  position = std::max(std::min(position, std::max(end_, filled)), taken_);
  const int64_t sample_bytes = SampleBytesOf(info_);
  std::vector<uint8_t> bytes((position - taken_) * sample_bytes);
  for (Piece& piece : pieces_) {
    if (piece.start >= position && resampled_end_ < taken_) break;
    Convert(piece);
    const int64_t first = std::max(piece.start, taken_);
    const int64_t from = piece.skip + first - piece.start;
    const int64_t count = std::min(std::min(piece.end(), position) - first,
                                   std::ssize(piece.bytes) / sample_bytes - from);
    if (count > 0)
      std::copy_n(&piece.bytes[from * sample_bytes], count * sample_bytes,
                  &bytes[(first - taken_) * sample_bytes]);
  }
  taken_ = position;
  DropTaken();
  return bytes;
}

}  // namespace kiln::cli
