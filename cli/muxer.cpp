#include "muxer.hpp"

#include "formats.hpp"

namespace kiln::cli {
namespace {

// Containers need a rate even for unrelated images. This is the one that FFmpeg gives them.
constexpr AVRational kRateOfImages{25, 1};

AVRational Fraction(uint32_t numerator, uint32_t denominator, AVRational if_unknown) {
  AVRational reduced = if_unknown;
  if (numerator != 0) av_reduce(&reduced.num, &reduced.den, numerator, denominator, INT32_MAX);
  return reduced;
}

}  // namespace

Muxer::Muxer(const std::string& path, const OverwriteRule& rule, const char* container,
             const Clip& clip)
    : output_(path, rule),
      io_(output_.file().OpenAvio(File::Access::kWrite)),
      frame_time_(av_inv_q(Fraction(clip.rate_numerator, clip.rate_denominator, kRateOfImages))) {
  AVFormatContext* made = nullptr;
  CheckWrite(avformat_alloc_output_context2(&made, nullptr, container, nullptr));
  container_.reset(made);
  made->pb = io_.get();
  made->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;  // Y4M over 8 bits.

  video_ = avformat_new_stream(made, nullptr);
  if (video_ == nullptr) throw std::bad_alloc();
  video_->time_base = frame_time_;
  video_->r_frame_rate = video_->avg_frame_rate = av_inv_q(frame_time_);
  video_->sample_aspect_ratio = Fraction(clip.aspect_numerator, clip.aspect_denominator, {0, 1});
  video().sample_aspect_ratio = video_->sample_aspect_ratio;
  video().codec_type = AVMEDIA_TYPE_VIDEO;
  video().width = static_cast<int>(clip.shape.width);
  video().height = static_cast<int>(clip.shape.height);
  video().format = ToAv(clip.shape.format);
  video().field_order = ToAv(clip.shape.field_order);
  SetColor(clip.shape.color, video());
}

void Muxer::CheckWrite(int result) const { CheckAv(result, output_.file().name(), "write it"); }

void Muxer::NameEncoder(const char* name) {
  CheckWrite(av_dict_set(&video_->metadata, "encoder", name, 0));
}

void Muxer::Start(const char* options) {
  AVDictionary* parsed = nullptr;
  av_dict_parse_string(&parsed, options, "=", ":", 0);
  const int result = avformat_write_header(container_.get(), &parsed);
  av_dict_free(&parsed);
  CheckWrite(result);
}

void Muxer::Write(std::span<const uint8_t> frame) {
  // libavformat only reads the data.
  packet_->data = const_cast<uint8_t*>(frame.data());
  packet_->size = static_cast<int>(frame.size());
  packet_->flags = AV_PKT_FLAG_KEY;
  packet_->pts = packet_->dts = frames_++;
  packet_->duration = 1;
  av_packet_rescale_ts(packet_.get(), frame_time_, video_->time_base);
  CheckWrite(av_write_frame(container_.get(), packet_.get()));
}

void Muxer::Finish() {
  CheckWrite(av_write_trailer(container_.get()));
  output_.Commit();
}

}  // namespace kiln::cli
