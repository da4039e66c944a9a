#include "ffmpeg/flac_encoder.hpp"

#include <cstring>

#include "ffmpeg/sound_converter.hpp"
#include "ffmpeg/speakers.hpp"

namespace kiln::cli {

bool FlacEncoder::Suits(const SoundInfo& track) {
  return !IsObvious(track.speakers) && LayoutOf(track.speakers).order == AV_CHANNEL_ORDER_NATIVE &&
         track.speakers.back() < KILN_SPEAKER_TOTAL_LEFT && track.channels() <= 8 &&
         track.format <= KILN_SOUND_S24;
}

FlacEncoder::FlacEncoder(const SoundInfo& track, AVCodecParameters& parameters, std::string path)
    : path_(std::move(path)),
      sample_bytes_(SampleBytesOf(track)),
      codec_(Own(avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_FLAC)))) {
  const bool is_deep = track.format == KILN_SOUND_S24;
  codec_->sample_fmt = is_deep ? AV_SAMPLE_FMT_S32 : AV_SAMPLE_FMT_S16;
  codec_->bits_per_raw_sample = is_deep ? 24 : 16;
  codec_->sample_rate = track.sample_rate;
  codec_->time_base = {1, track.sample_rate};
  codec_->ch_layout = LayoutOf(track.speakers);
  codec_->compression_level = 0;
  CheckAv(avcodec_open2(codec_.get(), nullptr, nullptr), path_, "encode its sound");
  CheckAv(avcodec_parameters_from_context(&parameters, codec_.get()), path_, "encode its sound");
}

void FlacEncoder::Add(std::span<const uint8_t> pcm, const Sink& sink) {
  waiting_.insert(waiting_.end(), pcm.begin(), pcm.end());
  const size_t block = sample_bytes_ * codec_->frame_size;
  size_t done = 0;
  for (; done + block <= waiting_.size(); done += block)
    Encode(std::span(waiting_).subspan(done, block), sink);
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<ptrdiff_t>(done));
}

void FlacEncoder::Finish(const Sink& sink) {
  if (!waiting_.empty()) Encode(waiting_, sink);
  Send(nullptr, sink);
}

void FlacEncoder::Encode(std::span<const uint8_t> pcm, const Sink& sink) {
  auto frame = Own(av_frame_alloc());
  frame->format = codec_->sample_fmt;
  frame->ch_layout = codec_->ch_layout;
  frame->nb_samples = static_cast<int>(pcm.size() / sample_bytes_);
  frame->pts = position_;
  position_ += frame->nb_samples;
  CheckAv(av_frame_get_buffer(frame.get(), 0), path_, "encode its sound");
  if (codec_->sample_fmt == AV_SAMPLE_FMT_S16) {
    std::ranges::copy(pcm, frame->data[0]);
  } else {
    // The encoder takes 24 bits at the top of 32.
    for (size_t i = 0; i < pcm.size() / 3; ++i) {
      frame->data[0][4 * i] = 0;
      std::memcpy(frame->data[0] + 4 * i + 1, &pcm[3 * i], 3);
    }
  }
  Send(frame.get(), sink);
}

void FlacEncoder::Send(const AVFrame* frame, const Sink& sink) {
  CheckAv(avcodec_send_frame(codec_.get(), frame), path_, "encode its sound");
  const auto packet = Own(av_packet_alloc());
  while (avcodec_receive_packet(codec_.get(), packet.get()) == 0) sink(*packet);
}

}  // namespace kiln::cli
