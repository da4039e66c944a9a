#include "muxer.hpp"

#include "labels.hpp"
#include "pictures.hpp"

namespace kiln::cli {

Muxer::Muxer(const std::string& path, const OverwriteRule& rule, const char* container,
             const Clip& clip, AVRational tick)
    : output_(path, rule), io_(output_.file().OpenAvio(File::Access::kWrite)), tick_(tick) {
  AVFormatContext* made = nullptr;
  CheckWrite(avformat_alloc_output_context2(&made, nullptr, container, nullptr));
  container_.reset(made);
  made->pb = io_.get();
  made->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;  // Y4M over 8 bits.

  video_ = &AddTrack(AVMEDIA_TYPE_VIDEO, tick);
  video_->r_frame_rate = video_->avg_frame_rate = av_inv_q(FramePeriodOf(clip));
  AVRational& aspect = video_->sample_aspect_ratio;
  if (clip.aspect_numerator != 0)
    av_reduce(&aspect.num, &aspect.den, clip.aspect_numerator, clip.aspect_denominator, INT32_MAX);
  video().sample_aspect_ratio = aspect;
  video().width = static_cast<int>(clip.shape.width);
  video().height = static_cast<int>(clip.shape.height);
  video().format = ToAv(clip.shape.format);
  video().field_order = ToAv(clip.shape.field_order);
  SetColor(clip.shape.color, video());
}

void Muxer::CheckWrite(int result) const { CheckAv(result, output_.file().name(), "write it"); }

AVStream& Muxer::AddTrack(AVMediaType type, AVRational tick) {
  AVStream* track = avformat_new_stream(container_.get(), nullptr);
  if (track == nullptr) throw std::bad_alloc();
  track->codecpar->codec_type = type;
  track->time_base = tick;
  return *track;
}

void Muxer::Carry(const Clip& clip, const char* encoder_name) {
  WriteLabels(clip, *container_, *video_);
  SetTags({{"encoder", encoder_name}}, video_->metadata);
  for (const SoundInfo& info : clip.sound) {
    if (info.pcm == AV_CODEC_ID_NONE) continue;
    AVStream& track = AddTrack(AVMEDIA_TYPE_AUDIO, {1, info.sample_rate});
    track.disposition = info.disposition;
    SetTags(info.tags, track.metadata);
    AVCodecParameters& pcm = *track.codecpar;
    pcm.codec_id = info.pcm;
    pcm.sample_rate = info.sample_rate;
    CheckWrite(av_channel_layout_from_string(&pcm.ch_layout, info.layout.c_str()));
    pcm.bits_per_coded_sample = av_get_bits_per_sample(info.pcm);
    pcm.block_align = info.channels * pcm.bits_per_coded_sample / 8;
    sound_.push_back({&track});
  }
}

void Muxer::Start(const Tags& options) {
  AVDictionary* dictionary = nullptr;
  SetTags(options, dictionary);
  const int result = avformat_write_header(container_.get(), &dictionary);
  av_dict_free(&dictionary);
  CheckWrite(result);
}

void Muxer::Write(const AVStream& track, std::span<const uint8_t> bytes, FrameTime time,
                  AVRational tick) {
  // libavformat only reads the data.
  packet_->data = const_cast<uint8_t*>(bytes.data());
  packet_->size = static_cast<int>(bytes.size());
  packet_->stream_index = track.index;
  packet_->flags = AV_PKT_FLAG_KEY;
  packet_->pts = packet_->dts = time.start;
  packet_->duration = time.duration;
  av_packet_rescale_ts(packet_.get(), tick, track.time_base);
  // Only MXF needs a strict order, for which libavformat holds frames back.
  const bool needs_order = container_->oformat->name == std::string_view("mxf");
  CheckWrite(
      (needs_order ? av_interleaved_write_frame : av_write_frame)(container_.get(), packet_.get()));
}

void Muxer::Write(std::span<const uint8_t> frame, FrameTime time) {
  Write(*video_, frame, time, tick_);
}

void Muxer::Write(const SoundChunk& sound) {
  auto& [track, written] = sound_[sound.track];
  const FrameTime time{written, std::ssize(sound.bytes) / track->codecpar->block_align};
  Write(*track, sound.bytes, time, {1, track->codecpar->sample_rate});
  written = time.end();
}

void Muxer::Finish() {
  CheckWrite(av_write_trailer(container_.get()));
  output_.Commit();
}

}  // namespace kiln::cli
