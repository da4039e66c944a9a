#include "foreign_input.hpp"

#include <exception>
#include <utility>

#include "formats.hpp"
#include "labels.hpp"
#include "linear_light.hpp"
#include "messages.hpp"
#include "repacker.hpp"

namespace kiln::cli {
namespace {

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
      : VideoInput(options, context), demuxer_(std::move(demuxer)) {
    clip_ = demuxer_->clip();
    OpenDecoder();
    // Only a decoded picture is sure to tell the format and the colour.
    if (!(MaySkipPackets() ? DecodeOnePacket() : DecodeFrame()))
      throw FileError(clip_.name, "holds no frames");
    first_is_waiting_ = true;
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
    CheckAv(avcodec_open2(decoder_.get(), codec, nullptr), clip_.name, "decode it");
  }

  // Frames before the range need no decoding if each stands alone.
  [[nodiscard]] bool MaySkipPackets() const {
    const bool stand_alone =
        clip_.container == "image2" ||
        (avcodec_descriptor_get(decoder_->codec_id)->props & AV_CODEC_PROP_INTRA_ONLY) != 0;
    return stand_alone && index() + 1 < options_.start;
  }

  // Leaves nothing in the decoder's threads.
  bool DecodeOnePacket() {
    CheckAv(avcodec_send_packet(decoder_.get(), demuxer_->NextShown()), clip_.name,
            "decode frame 0");
    avcodec_send_packet(decoder_.get(), nullptr);
    const bool has_frame = avcodec_receive_frame(decoder_.get(), frame_.get()) == 0;
    avcodec_flush_buffers(decoder_.get());
    return has_frame;
  }

  bool DecodeFrame() {
    for (;;) {
      const int result = avcodec_receive_frame(decoder_.get(), frame_.get());
      if (result == 0) return true;
      if (result == AVERROR_EOF && read_failure_) std::rethrow_exception(read_failure_);
      if (result == AVERROR_EOF) return false;
      PassOverDamage(result == AVERROR(EAGAIN) ? avcodec_send_packet(decoder_.get(), ReadPacket())
                                               : result);
    }
  }

  // A failure ends the packets, and waits until the decoder has given up the frames that it holds.
  const AVPacket* ReadPacket() {
    try {
      return demuxer_->Next();
    } catch (const FileError&) {
      read_failure_ = std::current_exception();
      return nullptr;
    }
  }

  void PassOverDamage(int result) {
    if (result == AVERROR_INVALIDDATA) {
      ReportDamage(fmt::format("a frame after the first {} cannot be decoded", index() + 1));
    } else {
      CheckAv(result, clip_.name, fmt::format("decode frame {}", index() + 1));
    }
  }

  std::optional<FrameTime> Advance() override {
    if (!std::exchange(first_is_waiting_, false)) {
      if (MaySkipPackets()) {
        const AVPacket* packet = demuxer_->NextShown();
        return packet != nullptr ? std::optional(FrameTime{packet->pts, packet->duration})
                                 : std::nullopt;
      }
      if (!DecodeFrame()) return std::nullopt;
    }
#if LIBAVUTIL_VERSION_MAJOR >= 58
    return FrameTime{frame_->best_effort_timestamp, frame_->duration};
#else
    return FrameTime{frame_->best_effort_timestamp, frame_->pkt_duration};
#endif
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
  AvOwner<AVCodecContext> decoder_;
  AvOwner<AVFrame> frame_ = Own(av_frame_alloc());
  Repacker repacker_;
  std::optional<CurveEncoder> curve_;
  AvOwner<AVFrame> viewed_;
  AvOwner<AVFrame> last_viewed_;
  kiln_picture picture_{};
  std::exception_ptr read_failure_;
  bool first_is_waiting_ = false;
};

}  // namespace

std::unique_ptr<VideoInput> OpenForeignInput(std::unique_ptr<Demuxer> demuxer,
                                             const InputOptions& options, const Context& context) {
  return std::make_unique<ForeignInput>(std::move(demuxer), options, context);
}

}  // namespace kiln::cli
