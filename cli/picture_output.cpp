#include "picture_output.hpp"

#include "image_output.hpp"
#include "messages.hpp"
#include "muxer.hpp"
#include "pictures.hpp"

namespace kiln::cli {
namespace {

enum class Kind : uint8_t { kY4m, kRaw, kImages, kNull };

Kind KindOf(const OutputOptions& options) {
  const std::string format = options.FormatOr("y4m");
  if (format == "y4m") return Kind::kY4m;
  if (format == "raw" || format == "yuv") return Kind::kRaw;
  if (format == "null") return Kind::kNull;
  if (IsImageFormat(format)) return Kind::kImages;
  throw UsageError(
      fmt::format("cannot tell what to write to {}: end its name in .y4m, .yuv, .png, "
                  ".tiff or .dpx, or give --format",
                  options.path));
}

std::span<const uint8_t> BytesOf(const kiln_picture& picture) {
  size_t size = 0;
  Check(kiln_picture_measure(&picture, &size));
  return {static_cast<const uint8_t*>(picture.planes[0].data), size};
}

class Y4mOutput final : public PictureOutput {
 public:
  Y4mOutput(const OutputOptions& options, const Clip& clip)
      : muxer_(options.path, options.rule, "yuv4mpegpipe", clip, FramePeriodOf(clip)) {
    muxer_.video().codec_id = AV_CODEC_ID_WRAPPED_AVFRAME;
    muxer_.Start();
  }
  void Write(const kiln_picture& picture, int64_t /*number*/) override {
    muxer_.Write({reinterpret_cast<const uint8_t*>(FrameOf(picture).get()), sizeof(AVFrame)},
                 {frames_++, 1});
  }
  void Finish() override { muxer_.Finish(); }

 private:
  Muxer muxer_;
  int64_t frames_ = 0;
};

class RawOutput final : public PictureOutput {
 public:
  explicit RawOutput(const OutputOptions& options) : output_(options.path, options.rule) {}
  void Write(const kiln_picture& picture, int64_t /*number*/) override {
    output_.file().Write(BytesOf(picture));
  }
  void Finish() override { output_.Commit(); }

 private:
  OutputFile output_;
};

class NullOutput final : public PictureOutput {
 public:
  void Write(const kiln_picture& /*picture*/, int64_t /*number*/) override {}
  void Finish() override {}
};

// Y4M has alpha only for 4:4:4 at 8 bits.
kiln_pixel_format NearestInY4m(const FormatTraits& traits) {
  return PlanarFormat(traits.chroma, traits.depth,
                      traits.has_alpha && traits.chroma == KILN_CHROMA_444 && traits.depth == 8);
}

}  // namespace

std::string OutputOptions::FormatOr(const char* for_pipe) const {
  if (format != "null" && path.empty())
    throw UsageError("name the output with -o, or give --format null");
  if (!format.empty()) return format;
  return path == kPipe ? for_pipe : ExtensionOf(path);
}

void PictureOutput::CheckKind(const OutputOptions& options) { KindOf(options); }

kiln_pixel_format PictureOutput::ChooseFormat(const OutputOptions& options,
                                              kiln_pixel_format native,
                                              std::optional<kiln_pixel_format> asked) {
  const Kind kind = KindOf(options);
  const kiln_pixel_format wanted = asked.value_or(native);
  const FormatTraits traits(wanted);
  kiln_pixel_format held = wanted;
  if (kind == Kind::kY4m) held = NearestInY4m(traits);
  if (kind == Kind::kImages) held = RgbFormat(traits.depth, traits.has_alpha);
  if (asked && held != wanted) {
    throw UsageError(fmt::format("{} cannot hold {}: ask for {}, or write raw .yuv",
                                 options.FormatOr("y4m"), NameOf(wanted), NameOf(held)));
  }
  return held;
}

std::unique_ptr<PictureOutput> PictureOutput::Open(const OutputOptions& options, const Clip& clip) {
  switch (KindOf(options)) {
    case Kind::kY4m:
      return std::make_unique<Y4mOutput>(options, clip);
    case Kind::kRaw:
      return std::make_unique<RawOutput>(options);
    case Kind::kImages:
      return OpenImageOutput(options, clip);
    default:
      return std::make_unique<NullOutput>();
  }
}

}  // namespace kiln::cli
