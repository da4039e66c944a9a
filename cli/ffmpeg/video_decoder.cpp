#include "ffmpeg/video_decoder.hpp"

#include <utility>

#include "support/messages.hpp"
#include "support/size_limits.hpp"

namespace kiln::cli {
namespace {

// A decoder that goes on failing without asking for a packet is stuck.
constexpr int kMostFailuresAPacket = 1000;

// Only libvpx reads the alpha that WebM keeps beside the frames.
const AVCodec* FindDecoder(const AVStream& track) {
  const AVCodecID id = track.codecpar->codec_id;
  const AVDictionaryEntry* alpha = av_dict_get(track.metadata, "alpha_mode", nullptr, 0);
  if (alpha == nullptr || alpha->value != std::string_view("1") ||
      (id != AV_CODEC_ID_VP8 && id != AV_CODEC_ID_VP9))
    return avcodec_find_decoder(id);
  return avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
}

}  // namespace

VideoDecoder::VideoDecoder(Demuxer& demuxer, Options options)
    : demuxer_(demuxer),
      name_(demuxer.clip().name),
      options_(std::move(options)),
      packets_(demuxer, options_.first_wanted > 0) {
  OpenCodec();
  if (!(MaySkipPackets() ? DecodeOnePacket() : DecodeFrame()))
    throw FileError(name_, "{}",
                    has_damage_ ? "has no frame that can be decoded" : "holds no frames");
  CheckPictureSize(name_, SizeOf(*frame_), options_.max_pixels);
}

void VideoDecoder::OpenCodec() {
  const AVCodecParameters& parameters = *demuxer_.video().codecpar;
  const AVCodec* codec = FindDecoder(demuxer_.video());
  if (codec == nullptr) {
    throw FileError(name_,
                    "has {} video, which this system's FFmpeg cannot decode; convert it with "
                    "another program first",
                    avcodec_get_name(parameters.codec_id));
  }
  codec_ = Own(avcodec_alloc_context3(codec));
  CheckAv(avcodec_parameters_to_context(codec_.get(), &parameters), name_, "decode it");
  codec_->pkt_timebase = demuxer_.video().time_base;
  codec_->max_pixels = AvPixelLimit(options_.max_pixels);
  codec_->thread_count = static_cast<int>(std::min(options_.threads, 16U));
  const int result = avcodec_open2(codec_.get(), codec, nullptr);
  if (result < 0) CheckRefusedPicture(name_, options_.max_pixels);
  CheckAv(result, name_, "decode it");
}

// Frames before the range need no decoding if each stands alone.
bool VideoDecoder::MaySkipPackets() const {
  const bool stand_alone =
      demuxer_.clip().container == "image2" ||
      (avcodec_descriptor_get(codec_->codec_id)->props & AV_CODEC_PROP_INTRA_ONLY) != 0;
  return stand_alone && index_ + 1 < options_.first_wanted;
}

int VideoDecoder::Send(const AVPacket* packet) {
  if (packet != nullptr &&
      (codec_->codec_id == AV_CODEC_ID_PNG || codec_->codec_id == AV_CODEC_ID_TIFF))
    labels_by_time_.insert_or_assign(packet->pts, ImageLabels(codec_->codec_id, *packet));
  return avcodec_send_packet(codec_.get(), packet);
}

void VideoDecoder::TakeImageLabels() {
  const auto found = labels_by_time_.find(frame_->pts);
  if (found == labels_by_time_.end()) return;
  image_labels_ = found->second;
  labels_by_time_.erase(labels_by_time_.begin(), std::next(found));
}

// Leaves nothing in the decoder's threads. Passes over packets that give no frame.
bool VideoDecoder::DecodeOnePacket() {
  while (const AVPacket* packet = demuxer_.NextShown()) {
    int result = Send(packet);
    if (result == 0) result = Send(nullptr);
    if (result == 0) result = avcodec_receive_frame(codec_.get(), frame_.get());
    avcodec_flush_buffers(codec_.get());
    if (result == 0) {
      TakeImageLabels();
      return true;
    }
    PassOverDamage(result);
  }
  return false;
}

bool VideoDecoder::DecodeFrame() {
  for (int failures = 0;;) {
    int result = avcodec_receive_frame(codec_.get(), frame_.get());
    if (result == 0 && (!is_resuming_ || frame_->pts >= packets_.resume_time())) {
      is_resuming_ = false;
      TakeImageLabels();
      return true;
    }
    if (result == AVERROR_EOF) {
      packets_.RethrowFailure();
      return false;
    }
    if (result == AVERROR(EAGAIN)) {
      failures = 0;
      result = Send(packets_.Next());
    }
    if (result < 0 && ++failures > kMostFailuresAPacket) CheckAv(result, name_, "decode it");
    if (result < 0) PassOverDamage(result);
  }
}

// Decoders have many codes for bad data, and can go on after any of them.
void VideoDecoder::PassOverDamage(int result) {
  if (index_ < 0) CheckRefusedPicture(name_, options_.max_pixels);
  if (result == AVERROR(ENOMEM)) CheckAv(result, name_, fmt::format("decode frame {}", index_ + 1));
  has_damage_ = true;
  if (const auto image = demuxer_.ImageName(stamp_.start + 1)) {
    options_.report_damage(fmt::format("{} cannot be decoded", *image));
    ++stamp_.start;
  } else {
    options_.report_damage(index_ < 0
                               ? "a frame at the start cannot be decoded"
                               : fmt::format("a frame after frame {} cannot be decoded", index_));
  }
}

bool VideoDecoder::is_frame_damaged() const {
  const bool shows_doubted = (codec_->flags2 & AV_CODEC_FLAG2_SHOW_ALL) != 0;
  return frame_->decode_error_flags != 0 ||
         ((frame_->flags & AV_FRAME_FLAG_CORRUPT) != 0 && !shows_doubted);
}

FrameTime VideoDecoder::StampOfFrame() const {
  return {frame_->best_effort_timestamp, DurationOf(*frame_)};
}

std::optional<FrameTime> VideoDecoder::NextStamp() {
  if (index_ < 0) return StampOfFrame();
  if (MaySkipPackets()) {
    const AVPacket* packet = demuxer_.NextShown();
    if (packet == nullptr) return std::nullopt;
    return FrameTime{packet->pts, packet->duration};
  }
  if (const auto skipped = packets_.Skip(stamp_.start, options_.first_wanted - index_ - 1)) {
    if (!std::exchange(is_resuming_, true)) avcodec_flush_buffers(codec_.get());
    // Started within an open group, the H.264 decoder before FFmpeg 7 doubts the frames that it
    // still holds at the stream's end, and would drop them.
    if (codec_->codec_id == AV_CODEC_ID_H264) codec_->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
    return skipped;
  }
  if (!DecodeFrame()) return std::nullopt;
  return StampOfFrame();
}

std::optional<FrameTime> VideoDecoder::Advance() {
  const std::optional<FrameTime> stamp = NextStamp();
  if (!stamp) return std::nullopt;
  ++index_;
  return stamp_ = *stamp;
}

}  // namespace kiln::cli
