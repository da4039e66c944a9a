#include "ffmpeg/pixel_formats.hpp"

#include <algorithm>
#include <map>

#include "framekiln/framekiln.hpp"

namespace kiln::cli {

const std::map<kiln_pixel_format, AVPixelFormat>& AvFormats() {
  static const auto kFormats = [] {
    std::map<kiln_pixel_format, AVPixelFormat> formats;
    for (const kiln_pixel_format ours : PixelFormats()) {
      const AVPixelFormat theirs = av_get_pix_fmt(NameOf(ours).c_str());
      if (theirs != AV_PIX_FMT_NONE) formats[ours] = theirs;
    }
    return formats;
  }();
  return kFormats;
}

std::string NameOf(kiln_pixel_format format) { return Describe(format).name; }

AVPixelFormat WithoutRange(AVPixelFormat format) {
  if (format == AV_PIX_FMT_YUVJ420P) return AV_PIX_FMT_YUV420P;
  if (format == AV_PIX_FMT_YUVJ422P) return AV_PIX_FMT_YUV422P;
  if (format == AV_PIX_FMT_YUVJ440P) return AV_PIX_FMT_YUV440P;
  if (format == AV_PIX_FMT_YUVJ411P) return AV_PIX_FMT_YUV411P;
  return format == AV_PIX_FMT_YUVJ444P ? AV_PIX_FMT_YUV444P : format;
}

std::optional<kiln_pixel_format> FormatNamed(const std::string& name) {
  for (const kiln_pixel_format format : PixelFormats()) {
    if (name == NameOf(format)) return format;
  }
  return FromAv(av_get_pix_fmt(name.c_str()));
}

AVPixelFormat ToAv(kiln_pixel_format format) {
  const auto found = AvFormats().find(format);
  return found != AvFormats().end() ? found->second : AV_PIX_FMT_NONE;
}

std::optional<kiln_pixel_format> FromAv(AVPixelFormat format) {
  for (const auto& [ours, theirs] : AvFormats()) {
    if (theirs == WithoutRange(format)) return ours;
  }
  return std::nullopt;
}

kiln_pixel_format PlanarFormat(kiln_chroma chroma, uint32_t depth, bool alpha) {
  return KILN_FORMAT((alpha ? KILN_LAYOUT_YUVA420 : KILN_LAYOUT_YUV420) + int{chroma}, depth);
}

kiln_pixel_format RgbFormat(uint32_t depth, bool alpha) {
  return KILN_FORMAT(alpha ? KILN_LAYOUT_RGBA : KILN_LAYOUT_RGB, depth > 8 ? 16 : 8);
}

FormatTraits::FormatTraits(AVPixelFormat format) {
  const AVPixFmtDescriptor& descriptor = *av_pix_fmt_desc_get(format);
  const bool is_grey = descriptor.nb_components < 3;
  is_rgb = (descriptor.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
  has_alpha = (descriptor.flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  depth = std::clamp(descriptor.comp[0].depth, 8, 16);
  chroma = descriptor.log2_chroma_h != 0 ? KILN_CHROMA_420 : KILN_CHROMA_422;
  if (is_grey || descriptor.log2_chroma_w == 0) chroma = KILN_CHROMA_444;
}

FormatTraits::FormatTraits(kiln_pixel_format format) {
  const kiln_format_info info = Describe(format);
  chroma = info.chroma;
  depth = std::min(info.bit_depth, 16U);
  is_rgb = info.is_rgb != 0;
  // FFmpeg takes the top two bits of x2bgr10 for padding.
  has_alpha = info.alpha_depth >= 8;
}

const char* NameOf(kiln_chroma chroma) {
  constexpr const char* kNames[] = {"4:2:0", "4:2:2", "4:4:4"};
  return kNames[chroma];
}

}  // namespace kiln::cli
