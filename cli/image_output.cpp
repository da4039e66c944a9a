#include "image_output.hpp"

#include <algorithm>
#include <filesystem>

#include "formats.hpp"
#include "messages.hpp"
#include "repacker.hpp"

namespace kiln::cli {
namespace {

struct ImageFormat {
  std::string_view name;
  AVCodecID codec;
  bool is_big_endian;
};

constexpr ImageFormat kImageFormats[] = {{"png", AV_CODEC_ID_PNG, true},
                                         {"tif", AV_CODEC_ID_TIFF, false},
                                         {"tiff", AV_CODEC_ID_TIFF, false},
                                         {"dpx", AV_CODEC_ID_DPX, false}};

const ImageFormat* Find(const std::string& name) {
  const ImageFormat* found = std::ranges::find(kImageFormats, name, &ImageFormat::name);
  return found != std::end(kImageFormats) ? found : nullptr;
}

class ImageOutput final : public PictureOutput {
 public:
  ImageOutput(const OutputOptions& options, const Clip& clip)
      : options_(options), is_numbered_(IsNumberedPattern(options.path)) {
    const ImageFormat& format = *Find(options.FormatOr(""));
    encoder_ = Own(avcodec_alloc_context3(avcodec_find_encoder(format.codec)));
    const AvOwner<AVFrame> shape = FrameOf(clip.shape);
    encoder_->width = shape->width;
    encoder_->height = shape->height;
    encoder_->color_primaries = shape->color_primaries;
    encoder_->color_trc = shape->color_trc;
    encoder_->time_base = {1, 1};
    encoder_->pix_fmt = ToAv(clip.shape.format);
    if (format.is_big_endian && FormatTraits(clip.shape.format).depth > 8) {
      encoder_->pix_fmt = av_pix_fmt_swap_endianness(encoder_->pix_fmt);
    }
    CheckAv(avcodec_open2(encoder_.get(), nullptr, nullptr), options.path, "write it");
  }

  void Write(const kiln_picture& picture, int64_t number) override {
    if (!output_) {
      output_.emplace(is_numbered_ ? MakeRoomFor(number) : options_.path, options_.rule);
    } else if (options_.path != kPipe) {
      throw UsageError(
          fmt::format("{} holds one frame: number the images, as in out/%06d.png, "
                      "or give --frames 1",
                      options_.path));
    }
    const std::string& name = output_->file().name();
    const AvOwner<AVFrame> frame = FrameOf(picture);
    CheckAv(
        avcodec_send_frame(encoder_.get(), repacker_.Repack(frame.get(), encoder_->pix_fmt, name)),
        name, "encode it");
    CheckAv(avcodec_receive_packet(encoder_.get(), packet_.get()), name, "encode it");
    output_->file().Write({packet_->data, static_cast<size_t>(packet_->size)});
    if (is_numbered_) Finish();
  }

  void Finish() override {
    if (output_) output_->Commit();
    output_.reset();
  }

 private:
  [[nodiscard]] std::string MakeRoomFor(int64_t number) const {
    const std::string path = NumberedPath(options_.path, static_cast<int>(number));
    std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
    return path;
  }

  OutputOptions options_;
  bool is_numbered_;
  AvOwner<AVCodecContext> encoder_;
  AvOwner<AVPacket> packet_ = Own(av_packet_alloc());
  Repacker repacker_;
  std::optional<OutputFile> output_;
};

}  // namespace

bool IsImageFormat(const std::string& format) { return Find(format) != nullptr; }

std::unique_ptr<PictureOutput> OpenImageOutput(const OutputOptions& options, const Clip& clip) {
  return std::make_unique<ImageOutput>(options, clip);
}

}  // namespace kiln::cli
