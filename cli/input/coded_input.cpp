#include "input/coded_input.hpp"

#include <algorithm>

#include "ffmpeg/pictures.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

class CodedInput final : public VideoInput {
 public:
  CodedInput(std::unique_ptr<CodedReader> reader, const InputOptions& options,
             const Context& context)
      : VideoInput(options, context), reader_(std::move(reader)) {
    clip_ = tracks().clip();
    UseStream(reader_->stream());
    if (options.link && stream_.codec == KILN_CODEC_PYROWAVE)
      link_.emplace(context, stream_, *options.link);
    if (clip_.rate_numerator == 0) {
      clip_.rate_numerator = stream_.rate_numerator;
      clip_.rate_denominator = stream_.rate_denominator;
    }
    // This stands until a frame can tell better.
    const bool has_alpha = stream_.alpha_depth != 0 && stream_.is_opaque == 0;
    Describe({.format = PlanarFormat(stream_.chroma,
                                     stream_.bit_depth != 0 ? stream_.bit_depth : 16, has_alpha),
              .color = stream_.color,
              .field_order = stream_.field_order});
  }

  [[nodiscard]] Tracks& tracks() const override { return reader_->tracks(); }
  [[nodiscard]] kiln_backend backend() const override { return decoder_->Describe().backend; }
  [[nodiscard]] CodedReader* reader() const override { return reader_.get(); }
  [[nodiscard]] const kiln_stream_info* stream() const override { return &stream_; }
  [[nodiscard]] const LossyLink* link() const override { return link_ ? &*link_ : nullptr; }

  bool ScaleInDecoder(const Scaling& scaling) override {
    scaling_ = scaling;
    return true;
  }

 private:
  void UseStream(const kiln_stream_info& stream) {
    readers_stream_ = &reader_->stream();
    stream_ = stream;
    stream_.color = Overridden(stream_.color, options_.color);
    // What the user says holds for every frame, even where the first says the same.
    stream_.found_color = Without(stream_.found_color, options_.color);
    decoder_ = About(clip_.name, [&] { return Decoder(context_, stream_); });
  }

  std::optional<FrameTime> Advance() override {
    const std::optional<FrameTime> stamp = reader_->Advance();
    if (&reader_->stream() != readers_stream_) UseStream(reader_->stream());
    if (stamp && index() < 0 && !options_.reads_pictures) DescribeCurrent();
    return stamp;
  }

  // A frame of another size is a change if it is sound at that size, and otherwise damage.
  void FollowSize() {
    const CodedFrame frame = reader_->Frame();
    auto found = Sized<kiln_stream_info>();
    if (kiln_probe(stream_.codec, frame.data(), frame.size(), &found) != KILN_OK) return;
    const bool same_chroma = stream_.codec == KILN_CODEC_PRORES || found.chroma == stream_.chroma;
    if (found.width == stream_.width && found.height == stream_.height && same_chroma) return;
    kiln_stream_info resized = stream_;
    resized.width = found.width;
    resized.height = found.height;
    resized.chroma = found.chroma;
    try {
      Decoder trial(context_, resized);
      Picture picture(context_, KILN_FORMAT_YUV420P, found.width, found.height);
      trial.Decode(frame, picture);
    } catch (const Error&) {
      return;
    }
    UseStream(resized);
  }

  [[nodiscard]] kiln_picture ShapeOf(const kiln_decoder_info& frame) const {
    return {.format = frame.format,
            .width = stream_.width,
            .height = stream_.height,
            .color = frame.color,
            .field_order = frame.field_order};
  }

  // The container's holds, as it does for players.
  [[nodiscard]] AVRational Aspect() const {
    if (tracks().clip().aspect.num != 0) return tracks().clip().aspect;
    AVRational aspect{0, 1};
    if (stream_.aspect_numerator != 0)
      av_reduce(&aspect.num, &aspect.den, stream_.aspect_numerator, stream_.aspect_denominator,
                INT32_MAX);
    return aspect;
  }

  void Describe(const kiln_decoder_info& frame) {
    clip_.shape = ShapeOf(frame);
    clip_.aspect = Aspect();
  }

  void DescribeCurrent() override {
    FollowSize();
    try {
      const CodedFrame frame = reader_->Frame();
      Describe(decoder_->Describe(frame));
      clip_.states_matrix =
          IsStated(stream_.color.matrix) || IsStated(Probe(stream_.codec, frame).color.matrix);
    } catch (const Error&) {
      return;  // Decoding the frame will say what is wrong with it.
    }
  }

  const kiln_picture* CurrentPicture() override {
    FollowSize();
    try {
      const std::optional<CodedFrame> frame =
          link_ ? link_->Send(reader_->Frame()) : reader_->Frame();
      if (!frame) return has_decoded_ ? pictures_.newest() : Grey();
      Decode(*frame);
    } catch (const Error& error) {
      if (error.status() != KILN_ERROR_CORRUPT && error.status() != KILN_ERROR_UNSUPPORTED) throw;
      // Repeating keeps the later frames at their times.
      ReportDamage(fmt::format("frame {} {}: {}", index(),
                               has_decoded_ ? "repeats the one before" : "is left out",
                               error.what()));
    }
    return has_decoded_ ? pictures_.newest() : nullptr;
  }

  Picture& SpareFor(const kiln_picture& shape) {
    return pictures_.Spare(context_, requested_format().value_or(shape.format),
                           scaling_ ? scaling_->size : SizeOf(shape));
  }

  // The decoder converts formats itself, from unrounded samples.
  void Decode(CodedFrame frame) {
    const kiln_picture shape = ShapeOf(decoder_->Describe(frame));
    CheckChange(shape, Aspect());
    if (scaling_ && scaling_->crop.width != 0)
      About(clip_.name, [&] { Check(kiln_decoder_set_crop(decoder_->get(), &scaling_->crop)); });
    Picture& picture = SpareFor(shape);
    try {
      if (const auto damage = decoder_->DecodeDespiteDamage(frame, picture))
        ReportDamage(fmt::format("frame {} is damaged: {}", index(), *damage));
    } catch (const Error& error) {
      // The header has passed, so it is the conversion that is refused, and will be for every
      // frame.
      if (error.status() == KILN_ERROR_UNSUPPORTED) throw FileError(clip_.name, "{}", error.what());
      throw;
    }
    if (needs_straightening())
      Check(kiln_picture_straighten(context_.get(), &picture, clip_.presentation.alpha_mode));
    pictures_.KeepSpare();
    has_decoded_ = true;
  }

  // What a client shows until its first frame.
  const kiln_picture* Grey() {
    Picture& shown = SpareFor(clip_.shape);
    Picture grey(context_, KILN_FORMAT_YUV444P, shown.width, shown.height);
    std::ranges::fill(grey.bytes(), 128);
    grey.color = stream_.color;
    Check(kiln_picture_convert(context_.get(), &grey, &shown));
    pictures_.KeepSpare();
    return pictures_.newest();
  }

  std::unique_ptr<CodedReader> reader_;
  const kiln_stream_info* readers_stream_ = nullptr;  // The one that stream_ was made from.
  kiln_stream_info stream_{};
  std::optional<Decoder> decoder_;
  std::optional<LossyLink> link_;
  std::optional<Scaling> scaling_;
  PicturePair pictures_;
  bool has_decoded_ = false;
};

}  // namespace

std::unique_ptr<VideoInput> OpenCodedInput(std::unique_ptr<CodedReader> reader,
                                           const InputOptions& options, const Context& context) {
  return std::make_unique<CodedInput>(std::move(reader), options, context);
}

}  // namespace kiln::cli
