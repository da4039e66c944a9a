#include "ffmpeg/muxer.hpp"

#include "ffmpeg/labels.hpp"
#include "ffmpeg/pictures.hpp"
#include "ffmpeg/speakers.hpp"

namespace kiln::cli {

Muxer::Muxer(OutputFile& file, const char* container, const Clip& clip, AVRational tick,
             const std::string& timecode)
    : file_(file), io_(file.OpenAvio()), tick_(tick) {
  AVFormatContext* made = nullptr;
  CheckWrite(avformat_alloc_output_context2(&made, nullptr, container, nullptr));
  container_.reset(made);
  made->pb = io_.get();
  made->flush_packets = 1;

  video_ = &AddTrack(AVMEDIA_TYPE_VIDEO, tick);
  video_->r_frame_rate = video_->avg_frame_rate = av_inv_q(FramePeriodOf(clip));
  AVCodecParameters& pictures = *video_->codecpar;
  pictures.sample_aspect_ratio = video_->sample_aspect_ratio =
      clip.aspect.num != 0 ? clip.aspect : AVRational{1, 1};
  pictures.width = static_cast<int>(clip.shape.width);
  pictures.height = static_cast<int>(clip.shape.height);
  pictures.format = ToAv(clip.shape.format);
  pictures.field_order = ToAv(clip.shape.field_order);
  SetColor(clip.shape.color, pictures);
  WriteLabels(clip, timecode, *container_, *video_);
  for (const SoundInfo& info : clip.sound) {
    if (info.is_readable()) AddSound(info);
  }
}

void Muxer::CheckWrite(int result) const { CheckAv(result, file_.name(), "write it"); }

AVStream& Muxer::AddTrack(AVMediaType type, AVRational tick) {
  AVStream* track = avformat_new_stream(container_.get(), nullptr);
  if (track == nullptr) throw std::bad_alloc();
  track->codecpar->codec_type = type;
  track->time_base = tick;
  return *track;
}

void Muxer::AddSound(const SoundInfo& info) {
  AVStream& track = AddTrack(AVMEDIA_TYPE_AUDIO, {1, info.sample_rate});
  track.disposition = info.is_disabled ? 0 : AV_DISPOSITION_DEFAULT;
  SetTags(info.tags, track.metadata);
  Sound& sound = sound_.emplace_back(Sound{&track});
  if (!is_mxf() && FlacEncoder::Suits(info)) {
    sound.flac.emplace(info, *track.codecpar, file_.name());
    return;
  }
  AVCodecParameters& pcm = *track.codecpar;
  pcm.codec_id = PcmCodecOf(info.format);
  pcm.sample_rate = info.sample_rate;
  pcm.ch_layout = LayoutOf(info.speakers);
  pcm.bits_per_coded_sample = av_get_bits_per_sample(pcm.codec_id);
  pcm.block_align = static_cast<int>(SampleBytesOf(info));
}

void Muxer::Start(const Tags& options) {
  AVDictionary* dictionary = nullptr;
  SetTags(options, dictionary);
  const int result = avformat_write_header(container_.get(), &dictionary);
  av_dict_free(&dictionary);
  CheckWrite(result);
}

void Muxer::Write(const AVStream& track, AVPacket& packet, AVRational tick) {
  packet.stream_index = track.index;
  av_packet_rescale_ts(&packet, tick, track.time_base);
  // Only MXF needs a strict order, for which libavformat holds frames back.
  CheckWrite((is_mxf() ? av_interleaved_write_frame : av_write_frame)(container_.get(), &packet));
}

void Muxer::Write(const AVStream& track, std::span<const uint8_t> bytes, FrameTime time,
                  AVRational tick) {
  // libavformat only reads the data.
  packet_->data = const_cast<uint8_t*>(bytes.data());
  packet_->size = static_cast<int>(bytes.size());
  packet_->flags = AV_PKT_FLAG_KEY;
  packet_->pts = packet_->dts = time.start;
  packet_->duration = time.duration;
  Write(track, *packet_, tick);
}

void Muxer::Write(std::span<const uint8_t> frame, FrameTime time) {
  Write(*video_, frame, time, tick_);
}

FlacEncoder::Sink Muxer::SinkOf(const Sound& sound) {
  return [this, &sound](AVPacket& packet) {
    Write(*sound.track, packet, {1, sound.track->codecpar->sample_rate});
  };
}

void Muxer::Write(const SoundChunk& chunk) {
  Sound& sound = sound_[chunk.track];
  if (sound.flac) {
    sound.flac->Add(chunk.bytes, SinkOf(sound));
    return;
  }
  const AVCodecParameters& pcm = *sound.track->codecpar;
  const FrameTime time{sound.samples_written, std::ssize(chunk.bytes) / pcm.block_align};
  Write(*sound.track, chunk.bytes, time, {1, pcm.sample_rate});
  sound.samples_written = time.end();
}

void Muxer::Finish() {
  for (Sound& sound : sound_) {
    if (sound.flac) sound.flac->Finish(SinkOf(sound));
  }
  CheckWrite(av_write_trailer(container_.get()));
}

}  // namespace kiln::cli
