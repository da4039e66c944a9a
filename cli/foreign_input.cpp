#include "foreign_input.hpp"

#include <exception>
#include <utility>

#include "formats.hpp"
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

class ForeignInput final : public VideoInput {
 public:
  ForeignInput(std::unique_ptr<Demuxer> demuxer, const InputOptions& options,
               const Context& context)
      : VideoInput(options, context), demuxer_(std::move(demuxer)) {
    clip_ = demuxer_->Describe();
    OpenDecoder();
    // Only a decoded picture is sure to tell the format and the colour.
    if (!DecodeFrame()) throw FileError(clip_.name, "holds no frames");
    first_is_waiting_ = true;
    clip_.shape = View();
  }

 private:
  void OpenDecoder() {
    const AVCodecParameters& parameters = *demuxer_->video().codecpar;
    const AVCodec* codec = avcodec_find_decoder(parameters.codec_id);
    if (codec == nullptr) {
      throw FileError(clip_.name, "has {} video, which this system's FFmpeg cannot decode",
                      avcodec_get_name(parameters.codec_id));
    }
    decoder_ = Own(avcodec_alloc_context3(codec));
    CheckAv(avcodec_parameters_to_context(decoder_.get(), &parameters), clip_.name, "decode it");
    decoder_->max_pixels = AvPixelLimit(options_.max_pixels);
    decoder_->thread_count = static_cast<int>(std::min(context_.Describe().threads, 16U));
    CheckAv(avcodec_open2(decoder_.get(), codec, nullptr), clip_.name, "decode it");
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

  bool Advance() override { return std::exchange(first_is_waiting_, false) || DecodeFrame(); }

  kiln_picture View() {
    const auto format = static_cast<AVPixelFormat>(frame_->format);
    kiln_picture picture =
        PictureOf(*repacker_.Repack(frame_.get(), SharedFormatFor(format), clip_.name));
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
