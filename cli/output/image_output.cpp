#include "output/image_output.hpp"

#include <algorithm>
#include <filesystem>
#include <queue>
#include <utility>

#include "ffmpeg/pictures.hpp"
#include "ffmpeg/repacker.hpp"
#include "output/light_decoder.hpp"
#include "support/file_names.hpp"
#include "support/messages.hpp"
#include "support/sequence.hpp"

namespace kiln::cli {
namespace {

// Each holds a picture.
constexpr uint32_t kMostThreads = 16;

struct ImageFormat {
  std::string_view name;
  AVCodecID codec;
  bool is_big_endian;
};

constexpr ImageFormat kImageFormats[] = {
    {"png", AV_CODEC_ID_PNG, true},    {"tif", AV_CODEC_ID_TIFF, false},
    {"tiff", AV_CODEC_ID_TIFF, false}, {"dpx", AV_CODEC_ID_DPX, false},
    {"jpg", AV_CODEC_ID_MJPEG, false}, {"jpeg", AV_CODEC_ID_MJPEG, false},
    {"exr", AV_CODEC_ID_EXR, false}};

const ImageFormat* Find(const std::string& name) {
  const ImageFormat* found = std::ranges::find(kImageFormats, name, &ImageFormat::name);
  return found != std::end(kImageFormats) ? found : nullptr;
}

class ImageOutput final : public PictureOutput {
 public:
  ImageOutput(const OutputOptions& options, const Clip& clip)
      : options_(options), is_numbered_(IsNumberedPattern(options.path)) {
    options_.rule.is_live = false;  // A part of an image is of no use.
    const ImageFormat& format = *Find(options.FormatOr(""));
    encoder_ = Own(avcodec_alloc_context3(avcodec_find_encoder(format.codec)));
    const AvOwner<AVFrame> shape = FrameOf(clip.shape);
    encoder_->width = shape->width;
    encoder_->height = shape->height;
    encoder_->color_primaries = shape->color_primaries;
    encoder_->color_trc = shape->color_trc;
    encoder_->time_base = {1, 1};
    encoder_->thread_count = static_cast<int>(std::min(options.threads, kMostThreads));
    encoder_->pix_fmt = ToAv(clip.shape.format);
    const FormatTraits traits(clip.shape.format);
    if (format.is_big_endian && traits.depth > 8)
      encoder_->pix_fmt = av_pix_fmt_swap_endianness(encoder_->pix_fmt);
    if (format.codec == AV_CODEC_ID_PNG) {
      // zlib takes most of the time, and this predictor makes up for its quickest level.
      encoder_->compression_level = 1;
      av_opt_set(encoder_->priv_data, "pred", "up", 0);
    }
    // TIFF's default packs runs of equal bytes, which 16-bit samples rarely have.
    if (format.codec == AV_CODEC_ID_TIFF && traits.depth > 8)
      av_opt_set(encoder_->priv_data, "compression_algo", "raw", 0);
    if (format.codec == AV_CODEC_ID_MJPEG) SetUpJpeg();
    if (format.codec == AV_CODEC_ID_EXR) SetUpExr(clip, traits.has_alpha);
    CheckAv(avcodec_open2(encoder_.get(), nullptr, nullptr), options.path, "write it");
  }

  void Write(const kiln_picture& picture, int64_t number) override {
    if (!is_numbered_ && options_.path != kPipe && std::exchange(has_frame_, true)) {
      throw UsageError(
          fmt::format("{} holds one frame: number the images, as in out/%06d.png, "
                      "or give --frames 1",
                      options_.path));
    }
    numbers_.push(number);
    if (light_) return Send(light_->Decode(picture, encoder_->pix_fmt).get());
    if (encoder_->codec_id == AV_CODEC_ID_MJPEG) return Send(ForJpeg(picture).get());
    const AvOwner<AVFrame> frame = FrameOf(picture);
    Send(repacker_.Repack(frame.get(), encoder_->pix_fmt, options_.path));
  }

  void Finish() override {
    Send(nullptr);
    if (output_) output_->Commit();
  }

 private:
  void SetUpJpeg() {
    constexpr int kFineQuantiser = 2;
    encoder_->pix_fmt = AV_PIX_FMT_YUV444P;
    encoder_->color_range = AVCOL_RANGE_JPEG;
    encoder_->flags |= AV_CODEC_FLAG_QSCALE;
    encoder_->global_quality = kFineQuantiser * FF_QP2LAMBDA;
    encoder_->sample_aspect_ratio = {1, 1};  // Without one, the JFIF header is left out.
    converter_.emplace(kiln_context_options{.threads = 1});
  }

  void SetUpExr(const Clip& clip, bool has_alpha) {
    light_.emplace(clip);
    encoder_->pix_fmt = has_alpha ? AV_PIX_FMT_GBRAPF32 : AV_PIX_FMT_GBRPF32;
    av_opt_set(encoder_->priv_data, "format", "half", 0);
    av_opt_set(encoder_->priv_data, "compression", "zip1", 0);
  }

  // Every JPEG is read as full-range BT.601.
  [[nodiscard]] AvOwner<AVFrame> ForJpeg(const kiln_picture& rgb) const {
    AvOwner<AVFrame> frame = FrameLike(*FrameOf(rgb), encoder_->pix_fmt, options_.path);
    kiln_picture ycbcr = PictureOf(*frame);
    ycbcr.color = {.matrix = KILN_MATRIX_BT601, .range = KILN_RANGE_FULL};
    Check(kiln_picture_convert(converter_->get(), &rgb, &ycbcr));
    frame->color_range = AVCOL_RANGE_JPEG;
    frame->quality = encoder_->global_quality;
    frame->pts = numbers_.back();
    return frame;
  }

  // The encoder's threads give images back a few frames later.
  void Send(const AVFrame* frame) {
    CheckAv(avcodec_send_frame(encoder_.get(), frame), options_.path, "encode it");
    for (;; numbers_.pop()) {
      const int result = avcodec_receive_packet(encoder_.get(), packet_.get());
      if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return;
      CheckAv(result, options_.path, "encode it");
      if (!output_)
        output_.emplace(is_numbered_ ? MakeRoomFor(numbers_.front()) : options_.path,
                        options_.rule);
      output_->Append({packet_->data, static_cast<size_t>(packet_->size)});
      if (!is_numbered_) continue;
      output_->Commit();
      output_.reset();
    }
  }

  [[nodiscard]] std::string MakeRoomFor(int64_t number) const {
    const std::string path = NumberedPath(options_.path, static_cast<int>(number));
    std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
    return path;
  }

  OutputOptions options_;
  bool is_numbered_;
  bool has_frame_ = false;
  std::queue<int64_t> numbers_;  // Of the frames inside the encoder.
  AvOwner<AVCodecContext> encoder_;
  AvOwner<AVPacket> packet_ = Own(av_packet_alloc());
  Repacker repacker_;
  std::optional<Context> converter_;
  std::optional<LightDecoder> light_;
  std::optional<OutputFile> output_;
};

}  // namespace

bool IsImageFormat(const std::string& format) { return Find(format) != nullptr; }

kiln_pixel_format NearestInImage(const std::string& format, const FormatTraits& traits) {
  const AVCodecID codec = Find(format)->codec;
  if (codec == AV_CODEC_ID_MJPEG) return RgbFormat(8, false);
  return RgbFormat(codec == AV_CODEC_ID_EXR ? 16 : traits.depth, traits.has_alpha);
}

std::unique_ptr<PictureOutput> OpenImageOutput(const OutputOptions& options, const Clip& clip) {
  return std::make_unique<ImageOutput>(options, clip);
}

}  // namespace kiln::cli
