#include "formats.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "framekiln/framekiln.hpp"

namespace kiln::cli {
namespace {

uint32_t DepthOf(kiln_pixel_format format) { return format & 0xFF; }

bool Exists(kiln_pixel_format format) {
  const auto picture = Sized<kiln_picture>({.format = format, .width = 1, .height = 1});
  size_t size = 0;
  return kiln_picture_measure(&picture, &size) == KILN_OK;
}

}  // namespace

const std::map<kiln_pixel_format, AVPixelFormat>& AvFormats() {
  static const auto kFormats = [] {
    std::map<kiln_pixel_format, AVPixelFormat> formats;
    for (int layout = KILN_LAYOUT_YUV420; layout <= KILN_LAYOUT_RGB10A2; ++layout) {
      for (uint32_t depth = 8; depth <= 16; ++depth) {
        const kiln_pixel_format ours = KILN_FORMAT(layout, depth);
        const AVPixelFormat theirs = av_get_pix_fmt(NameOf(ours).c_str());
        if (theirs != AV_PIX_FMT_NONE && Exists(ours)) formats[ours] = theirs;
      }
    }
    return formats;
  }();
  return kFormats;
}

std::string NameOf(kiln_pixel_format format) {
  const uint32_t depth = DepthOf(format);
  const auto by_depth = [&](const char* at_8_bits, const std::string& deeper) {
    return depth == 8 ? at_8_bits : deeper + "le";
  };
  const auto planar = [&](const char* name) {
    return by_depth(name, fmt::format("{}{}", name, depth));
  };
  switch (format >> 8) {
      // clang-format off
    case KILN_LAYOUT_YUV420: return planar("yuv420p");
    case KILN_LAYOUT_YUV422: return planar("yuv422p");
    case KILN_LAYOUT_YUV444: return planar("yuv444p");
    case KILN_LAYOUT_YUVA420: return planar("yuva420p");
    case KILN_LAYOUT_YUVA422: return planar("yuva422p");
    case KILN_LAYOUT_YUVA444: return planar("yuva444p");
    case KILN_LAYOUT_SEMIPLANAR420: return by_depth("nv12", fmt::format("p0{}", depth));
    case KILN_LAYOUT_SEMIPLANAR422: return by_depth("nv16", fmt::format("p2{}", depth));
    case KILN_LAYOUT_UYVY: return "uyvy422";
    case KILN_LAYOUT_V210: return "v210";
    case KILN_LAYOUT_RGB: return by_depth("rgb24", "rgb48");
    case KILN_LAYOUT_RGBA: return by_depth("rgba", "rgba64");
    case KILN_LAYOUT_BGRA: return by_depth("bgra", "bgra64");
    default: return "x2bgr10le";
      // clang-format on
  }
}

AVPixelFormat WithoutRange(AVPixelFormat format) {
  if (format == AV_PIX_FMT_YUVJ420P) return AV_PIX_FMT_YUV420P;
  if (format == AV_PIX_FMT_YUVJ422P) return AV_PIX_FMT_YUV422P;
  return format == AV_PIX_FMT_YUVJ444P ? AV_PIX_FMT_YUV444P : format;
}

std::optional<kiln_pixel_format> FormatNamed(const std::string& name) {
  if (name == NameOf(KILN_FORMAT_V210)) return KILN_FORMAT_V210;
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

FormatTraits::FormatTraits(kiln_pixel_format format)
    : FormatTraits(ToAv(format == KILN_FORMAT_V210 ? KILN_FORMAT_YUV422P10 : format)) {}

const char* NameOf(kiln_chroma chroma) {
  constexpr const char* kNames[] = {"4:2:0", "4:2:2", "4:4:4"};
  return kNames[chroma];
}

}  // namespace kiln::cli
