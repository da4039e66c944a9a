#include "coded_input.hpp"

#include <algorithm>

#include "messages.hpp"
#include "pictures.hpp"

namespace kiln::cli {
namespace {

kiln_stream_info WithColor(kiln_stream_info stream, const kiln_color& preferred) {
  stream.color = Overridden(stream.color, preferred);
  return stream;
}

class CodedInput final : public VideoInput {
 public:
  CodedInput(std::unique_ptr<CodedReader> reader, const InputOptions& options,
             const Context& context)
      : VideoInput(options, context),
        reader_(std::move(reader)),
        stream_(WithColor(reader_->stream(), options.color)),
        decoder_(About(reader_->clip().name, [&] { return Decoder(context, stream_); })),
        format_(ShapeOf(stream_).format) {
    if (options.link && stream_.codec == KILN_CODEC_PYROWAVE)
      link_.emplace(context, stream_, *options.link);
    clip_ = reader_->clip();
    clip_.shape = ShapeOf(stream_);
    clip_.shape.width = (stream_.width + options.reduction - 1) / options.reduction;
    clip_.shape.height = (stream_.height + options.reduction - 1) / options.reduction;
    if (clip_.rate_numerator == 0) {
      clip_.rate_numerator = stream_.rate_numerator;
      clip_.rate_denominator = stream_.rate_denominator;
    }
    if (clip_.aspect_numerator == 0) {
      clip_.aspect_numerator = stream_.aspect_numerator;
      clip_.aspect_denominator = stream_.aspect_denominator;
    }
  }

  [[nodiscard]] const CodedReader* reader() const override { return reader_.get(); }
  [[nodiscard]] const kiln_stream_info* stream() const override { return &stream_; }
  [[nodiscard]] const LossyLink* link() const override { return link_ ? &*link_ : nullptr; }
  [[nodiscard]] CodedFrame coded_frame() const override { return frame_; }
  [[nodiscard]] std::optional<double> ShareRead() const override { return reader_->ShareRead(); }

  // The decoder converts formats itself, from unrounded samples.
  void Request(kiln_pixel_format format, const kiln_color& color) override {
    format_ = format;
    if (ChangesSamples(stream_.color, color)) VideoInput::Request(format, color);
  }

 private:
  [[nodiscard]] Demuxer* demuxer() const override { return reader_->demuxer(); }

  std::optional<FrameTime> Advance() override {
    const std::optional<CodedFrame> frame = reader_->Next();
    frame_ = frame.value_or(CodedFrame());
    return frame ? std::optional(reader_->stamp()) : std::nullopt;
  }

  const kiln_picture* CurrentPicture() override {
    if (!pictures_) pictures_.emplace(context_, format_, clip_.shape);
    try {
      const std::optional<CodedFrame> frame = link_ ? link_->Send(frame_) : frame_;
      if (!frame) return has_decoded_ ? &pictures_->newest() : Grey();
      if (const auto damage = decoder_.DecodeDespiteDamage(*frame, pictures_->spare())) {
        ReportDamage(fmt::format("frame {} is damaged: {}", index(), *damage));
      }
      pictures_->KeepSpare();
      has_decoded_ = true;
    } catch (const Error& error) {
      if (error.status() != KILN_ERROR_CORRUPT && error.status() != KILN_ERROR_UNSUPPORTED) throw;
      // Repeating keeps the later frames at their times.
      ReportDamage(fmt::format("frame {} {}: {}", index(),
                               has_decoded_ ? "repeats the one before" : "is left out",
                               error.what()));
    }
    return has_decoded_ ? &pictures_->newest() : nullptr;
  }

  // What a client shows until its first frame.
  const kiln_picture* Grey() {
    Picture grey(context_, KILN_FORMAT_YUV444P, stream_.width, stream_.height);
    std::ranges::fill(grey.bytes(), 128);
    grey.color = stream_.color;
    Check(kiln_picture_convert(context_.get(), &grey, &pictures_->spare()));
    pictures_->KeepSpare();
    return &pictures_->newest();
  }

  std::unique_ptr<CodedReader> reader_;
  kiln_stream_info stream_;
  Decoder decoder_;
  kiln_pixel_format format_;
  std::optional<LossyLink> link_;
  std::optional<PicturePair> pictures_;
  CodedFrame frame_;
  bool has_decoded_ = false;
};

}  // namespace

kiln_picture ShapeOf(const kiln_stream_info& stream) {
  const bool has_alpha = stream.alpha_depth != 0 && stream.is_opaque == 0;
  return {.format =
              PlanarFormat(stream.chroma, stream.bit_depth != 0 ? stream.bit_depth : 16, has_alpha),
          .width = stream.width,
          .height = stream.height,
          .color = stream.color,
          .field_order = stream.field_order};
}

std::unique_ptr<VideoInput> OpenCodedInput(std::unique_ptr<CodedReader> reader,
                                           const InputOptions& options, const Context& context) {
  return std::make_unique<CodedInput>(std::move(reader), options, context);
}

}  // namespace kiln::cli
