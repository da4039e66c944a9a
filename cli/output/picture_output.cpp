#include "output/picture_output.hpp"

#include "ffmpeg/pixel_formats.hpp"
#include "input/timeline.hpp"
#include "output/image_output.hpp"
#include "support/file_names.hpp"
#include "support/messages.hpp"
#include "support/y4m_header.hpp"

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
                  ".tiff, .dpx, .jpg or .exr, or give --format",
                  options.path));
}

std::span<const uint8_t> BytesOf(const kiln_picture& picture) {
  size_t size = 0;
  Check(kiln_picture_measure(&picture, &size));
  return {static_cast<const uint8_t*>(picture.planes[0].data), size};
}

// libavformat's muxer cannot add a tag to this line.
std::string Y4mHeaderOf(const Clip& clip) {
  constexpr size_t kLongestForFfmpeg = 95;
  constexpr const char* kChromas[] = {"420", "422", "444"};
  const kiln_picture& shape = clip.shape;
  const FormatTraits traits(shape.format);
  std::string samples = kChromas[traits.chroma];
  if (traits.depth > 8) samples += fmt::format("p{}", traits.depth);
  if (traits.has_alpha) samples += "alpha";
  if (samples == "420") samples += shape.color.siting == KILN_SITING_LEFT ? "mpeg2" : "jpeg";
  const AVRational period = FramePeriodOf(clip);
  std::string header =
      fmt::format("YUV4MPEG2 W{} H{} F{}:{} I{} A{}:{} C{}{}", shape.width, shape.height,
                  period.den, period.num, "ptb"[shape.field_order], clip.aspect.num,
                  clip.aspect.num != 0 ? clip.aspect.den : 0, samples, Y4mColorTag(shape.color));
  const std::string limited = " XCOLORRANGE=LIMITED";
  if (shape.color.range == KILN_RANGE_FULL) header += " XCOLORRANGE=FULL";
  if (shape.color.range == KILN_RANGE_LIMITED && header.size() + limited.size() < kLongestForFfmpeg)
    header += limited;
  return header + "\n";
}

// Raw planes, or Y4M, which has a line before the first picture and another before each.
class PlanesOutput final : public PictureOutput {
 public:
  PlanesOutput(const OutputOptions& options, std::string header, std::string before_each)
      : file_(options.path, options.rule),
        next_text_(std::move(header) + before_each),
        before_each_(std::move(before_each)) {}

  void Write(const kiln_picture& picture, int64_t /*number*/) override {
    file_.Append({reinterpret_cast<const uint8_t*>(next_text_.data()), next_text_.size()});
    file_.Append(BytesOf(picture));
    file_.MarkWhole();
    next_text_ = before_each_;
  }
  void Finish() override { file_.Commit(); }

 private:
  OutputFile file_;
  std::string next_text_;
  std::string before_each_;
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
  if (kind == Kind::kImages) held = NearestInImage(options.FormatOr(""), traits);
  if (asked && held != wanted) {
    throw UsageError(fmt::format("{} cannot hold {}: ask for {}, or write raw .yuv",
                                 options.FormatOr("y4m"), NameOf(wanted), NameOf(held)));
  }
  return held;
}

FixedByOutput PictureOutput::FixedBy(const OutputOptions& options,
                                     std::optional<kiln_pixel_format> asked) {
  const Kind kind = KindOf(options);
  if (kind == Kind::kNull) return {};
  return {.samples = [=](kiln_pixel_format native) { return ChooseFormat(options, native, asked); },
          .field_order = kind == Kind::kY4m,
          .aspect = kind == Kind::kY4m,
          .color = true};
}

std::unique_ptr<PictureOutput> PictureOutput::Open(const OutputOptions& options, const Clip& clip) {
  switch (KindOf(options)) {
    case Kind::kY4m:
      return std::make_unique<PlanesOutput>(options, Y4mHeaderOf(clip), "FRAME\n");
    case Kind::kRaw:
      return std::make_unique<PlanesOutput>(options, "", "");
    case Kind::kImages:
      return OpenImageOutput(options, clip);
    default:
      return std::make_unique<NullOutput>();
  }
}

}  // namespace kiln::cli
