#include "foreign_input.hpp"

#include <utility>

#include "gop_skipper.hpp"
#include "labels.hpp"
#include "linear_light.hpp"
#include "messages.hpp"
#include "pictures.hpp"
#include "repacker.hpp"
#include "size_limits.hpp"

namespace kiln::cli {
namespace {

// A decoder that goes on failing without asking for a packet is stuck.
constexpr int kMostFailuresAPacket = 1000;

// The nearest format of the library's that loses nothing.
AVPixelFormat SharedFormatFor(AVPixelFormat format) {
  // FFmpeg leaves the top bits of this one undefined, where the library reads alpha.
  if (const auto shared = FromAv(format); shared && shared != KILN_FORMAT_RGB10A2) return format;
  const FormatTraits traits(format);
  if (traits.is_rgb) return ToAv(RgbFormat(traits.depth, traits.has_alpha));
  const AVPixelFormat planar = ToAv(PlanarFormat(traits.chroma, traits.depth, traits.has_alpha));
  return planar != AV_PIX_FMT_NONE ? planar
                                   : ToAv(PlanarFormat(traits.chroma, 16, traits.has_alpha));
}

// Only libvpx reads the alpha that WebM keeps beside the frames.
const AVCodec* FindDecoder(const AVStream& track) {
  const AVCodecID id = track.codecpar->codec_id;
  const AVDictionaryEntry* alpha = av_dict_get(track.metadata, "alpha_mode", nullptr, 0);
  if (alpha == nullptr || alpha->value != std::string_view("1") ||
      (id != AV_CODEC_ID_VP8 && id != AV_CODEC_ID_VP9))
    return avcodec_find_decoder(id);
  return avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
}

class ForeignInput final : public VideoInput {
 public:
  ForeignInput(std::unique_ptr<Demuxer> demuxer, const InputOptions& options,
               const Context& context)
      : VideoInput(options, context),
        demuxer_(std::move(demuxer)),
        packets_(*demuxer_, options.start > 0) {
    clip_ = demuxer_->clip();
    OpenDecoder();
    // Only a decoded picture is sure to tell the format and the colour.
    if (!(MaySkipPackets() ? DecodeOnePacket() : DecodeFrame())) {
      throw FileError(clip_.name, "{}",
                      is_damaged() ? "has no frame that can be decoded" : "holds no frames");
    }
    CheckPictureSize(clip_.name, SizeOf(*frame_), options_.max_pixels);
    clip_.is_linear_light = IsLinearLight(static_cast<AVPixelFormat>(frame_->format));
    clip_.shape = View();
    ReadLabels(*frame_, clip_);
  }

  [[nodiscard]] std::optional<double> ShareRead() const override { return demuxer_->ShareRead(); }

 private:
  [[nodiscard]] Demuxer* demuxer() const override { return demuxer_.get(); }

  void OpenDecoder() {
    const AVCodecParameters& parameters = *demuxer_->video().codecpar;
    const AVCodec* codec = FindDecoder(demuxer_->video());
    if (codec == nullptr) {
      throw FileError(clip_.name,
                      "has {} video, which this system's FFmpeg cannot decode; convert it with "
                      "another program first",
                      avcodec_get_name(parameters.codec_id));
    }
    decoder_ = Own(avcodec_alloc_context3(codec));
    CheckAv(avcodec_parameters_to_context(decoder_.get(), &parameters), clip_.name, "decode it");
    decoder_->pkt_timebase = demuxer_->video().time_base;
    decoder_->max_pixels = AvPixelLimit(options_.max_pixels);
    decoder_->thread_count = static_cast<int>(std::min(context_.Describe().threads, 16U));
    const int result = avcodec_open2(decoder_.get(), codec, nullptr);
    CheckRefusedPicture(clip_.name, options_.max_pixels);
    CheckAv(result, clip_.name, "decode it");
  }

  // Frames before the range need no decoding if each stands alone.
  [[nodiscard]] bool MaySkipPackets() const {
    const bool stand_alone =
        clip_.container == "image2" ||
        (avcodec_descriptor_get(decoder_->codec_id)->props & AV_CODEC_PROP_INTRA_ONLY) != 0;
    return stand_alone && index() + 1 < options_.start;
  }

  // Leaves nothing in the decoder's threads. Passes over packets that give no frame.
  bool DecodeOnePacket() {
    while (const AVPacket* packet = demuxer_->NextShown()) {
      int result = avcodec_send_packet(decoder_.get(), packet);
      if (result == 0) result = avcodec_send_packet(decoder_.get(), nullptr);
      if (result == 0) result = avcodec_receive_frame(decoder_.get(), frame_.get());
      avcodec_flush_buffers(decoder_.get());
      if (result == 0) return true;
      PassOverDamage(result);
    }
    return false;
  }

  bool DecodeFrame() {
    for (int failures = 0;;) {
      int result = avcodec_receive_frame(decoder_.get(), frame_.get());
      if (result == 0 && (!is_resuming_ || frame_->pts >= packets_.resume_time())) {
        is_resuming_ = false;
        return true;
      }
      if (result == AVERROR_EOF) {
        packets_.RethrowFailure();
        return false;
      }
      if (result == AVERROR(EAGAIN)) {
        failures = 0;
        result = avcodec_send_packet(decoder_.get(), packets_.Next());
      }
      if (result < 0 && ++failures > kMostFailuresAPacket) CheckAv(result, clip_.name, "decode it");
      if (result < 0) PassOverDamage(result);
    }
  }

  // Decoders have many codes for bad data, and can go on after any of them.
  void PassOverDamage(int result) {
    if (index() < 0) CheckRefusedPicture(clip_.name, options_.max_pixels);
    if (result == AVERROR(ENOMEM))
      CheckAv(result, clip_.name, fmt::format("decode frame {}", index() + 1));
    ReportDamage(index() < 0 ? "a frame at the start cannot be decoded"
                             : fmt::format("a frame after frame {} cannot be decoded", index()));
  }

  [[nodiscard]] FrameTime StampOfFrame() const {
#if LIBAVUTIL_VERSION_MAJOR >= 58
    return {frame_->best_effort_timestamp, frame_->duration};
#else
    return {frame_->best_effort_timestamp, frame_->pkt_duration};
#endif
  }

  std::optional<FrameTime> Advance() override {
    if (index() < 0) return stamp_ = StampOfFrame();
    if (MaySkipPackets()) {
      const AVPacket* packet = demuxer_->NextShown();
      if (packet == nullptr) return std::nullopt;
      return FrameTime{packet->pts, packet->duration};
    }
    if (const auto skipped = packets_.Skip(stamp_.start, options_.start - index() - 1)) {
      if (!std::exchange(is_resuming_, true)) avcodec_flush_buffers(decoder_.get());
      return stamp_ = *skipped;
    }
    if (!DecodeFrame()) return std::nullopt;
    return stamp_ = StampOfFrame();
  }

  kiln_picture View() {
    const auto format = static_cast<AVPixelFormat>(frame_->format);
    last_viewed_ = std::move(viewed_);
    if (IsLinearLight(format)) {
      if (!curve_) curve_.emplace(options_.color.transfer);
      viewed_ = curve_->Encode(*frame_, clip_.name);
    } else {
      viewed_ =
          Own(av_frame_clone(repacker_.Repack(frame_.get(), SharedFormatFor(format), clip_.name)));
    }
    kiln_picture picture = PictureOf(*viewed_);
    // DPX's writers say "linear" of anything that is not logarithmic.
    if (decoder_->codec_id == AV_CODEC_ID_DPX && picture.color.transfer == AVCOL_TRC_LINEAR)
      picture.color.transfer = AVCOL_TRC_UNSPECIFIED;
    picture.color = Overridden(picture.color, options_.color);
    picture.field_order = FieldOrderOf(*frame_, demuxer_->video().codecpar->field_order);
    return picture;
  }

  const kiln_picture* CurrentPicture() override {
    if (frame_->decode_error_flags != 0 || (frame_->flags & AV_FRAME_FLAG_CORRUPT) != 0) {
      ReportDamage(fmt::format("frame {} is damaged", index()));
    }
    picture_ = View();
    if (picture_.width != clip_.shape.width || picture_.height != clip_.shape.height) {
      throw FileError(clip_.name, "changes size from {}x{} to {}x{} at frame {}", clip_.shape.width,
                      clip_.shape.height, picture_.width, picture_.height, index());
    }
    return &picture_;
  }

  std::unique_ptr<Demuxer> demuxer_;
  GopSkipper packets_;
  AvOwner<AVCodecContext> decoder_;
  AvOwner<AVFrame> frame_ = Own(av_frame_alloc());
  Repacker repacker_;
  std::optional<CurveEncoder> curve_;
  AvOwner<AVFrame> viewed_;
  AvOwner<AVFrame> last_viewed_;
  kiln_picture picture_{};
  FrameTime stamp_;
  bool is_resuming_ = false;  // From a skip until the next frame.
};

}  // namespace

std::unique_ptr<VideoInput> OpenForeignInput(std::unique_ptr<Demuxer> demuxer,
                                             const InputOptions& options, const Context& context) {
  return std::make_unique<ForeignInput>(std::move(demuxer), options, context);
}

}  // namespace kiln::cli
