#include "formats.hpp"

#include <algorithm>
#include <cstdlib>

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

// The full-range twins of three formats.
AVPixelFormat WithoutRange(AVPixelFormat format) {
  if (format == AV_PIX_FMT_YUVJ420P) return AV_PIX_FMT_YUV420P;
  if (format == AV_PIX_FMT_YUVJ422P) return AV_PIX_FMT_YUV422P;
  return format == AV_PIX_FMT_YUVJ444P ? AV_PIX_FMT_YUV444P : format;
}

kiln_siting SitingOf(AVChromaLocation location) {
  if (location == AVCHROMA_LOC_UNSPECIFIED) return KILN_SITING_UNKNOWN;
  const bool is_left = location == AVCHROMA_LOC_LEFT || location == AVCHROMA_LOC_TOPLEFT ||
                       location == AVCHROMA_LOC_BOTTOMLEFT;
  return is_left ? KILN_SITING_LEFT : KILN_SITING_CENTER;
}

template <class Code>
Code AvCode(uint32_t h273_code) {
  return static_cast<Code>(h273_code != 0 ? h273_code : 2);
}

}  // namespace

const std::vector<kiln_pixel_format>& SharedFormats() {
  static const std::vector<kiln_pixel_format> kFormats = [] {
    std::vector<kiln_pixel_format> formats;
    for (int layout = KILN_LAYOUT_YUV420; layout <= KILN_LAYOUT_RGB10A2; ++layout) {
      for (uint32_t depth = 8; depth <= 16; ++depth) {
        const kiln_pixel_format format = KILN_FORMAT(layout, depth);
        if (ToAv(format) != AV_PIX_FMT_NONE && Exists(format)) formats.push_back(format);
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

std::optional<kiln_pixel_format> FormatNamed(const std::string& name) {
  if (name == NameOf(KILN_FORMAT_V210)) return KILN_FORMAT_V210;
  return FromAv(av_get_pix_fmt(name.c_str()));
}

AVPixelFormat ToAv(kiln_pixel_format format) { return av_get_pix_fmt(NameOf(format).c_str()); }

std::optional<kiln_pixel_format> FromAv(AVPixelFormat format) {
  const auto found = std::ranges::find(SharedFormats(), WithoutRange(format),
                                       [](kiln_pixel_format ours) { return ToAv(ours); });
  return found != SharedFormats().end() ? std::optional(*found) : std::nullopt;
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

kiln_color Overridden(kiln_color color, const kiln_color& preferred) {
  const auto take = [](uint32_t& code, uint32_t other) {
    if (other != 0 && other != 2) code = other;
  };
  take(color.primaries, preferred.primaries);
  take(color.transfer, preferred.transfer);
  take(color.matrix, preferred.matrix);
  if (preferred.range != KILN_RANGE_UNKNOWN) color.range = preferred.range;
  return color;
}

bool ChangesSamples(const kiln_color& from, const kiln_color& to) {
  const auto differ = [](auto a, auto b, auto unknown) {
    return a != b && a != unknown && b != unknown;
  };
  return differ(AvCode<AVColorSpace>(from.matrix), AvCode<AVColorSpace>(to.matrix),
                AVCOL_SPC_UNSPECIFIED) ||
         differ(from.range, to.range, KILN_RANGE_UNKNOWN);
}

// kiln_range and AVColorRange have the same values, and the other codes are H.273's in both.
kiln_color ColorOf(const AVFrame& frame) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  return {.primaries = frame.color_primaries,
          .transfer = frame.color_trc,
          .matrix = frame.colorspace,
          .range = WithoutRange(format) != format ? KILN_RANGE_FULL
                                                  : static_cast<kiln_range>(frame.color_range),
          .siting = SitingOf(frame.chroma_location)};
}

kiln_color ColorOf(const AVCodecParameters& track) {
  return {track.color_primaries, track.color_trc, track.color_space};
}

void SetColor(const kiln_color& color, AVCodecParameters& parameters) {
  parameters.color_primaries = AvCode<AVColorPrimaries>(color.primaries);
  parameters.color_trc = AvCode<AVColorTransferCharacteristic>(color.transfer);
  parameters.color_space = AvCode<AVColorSpace>(color.matrix);
  parameters.color_range = static_cast<AVColorRange>(color.range);
  if (color.siting == KILN_SITING_LEFT) parameters.chroma_location = AVCHROMA_LOC_LEFT;
  if (color.siting == KILN_SITING_CENTER) parameters.chroma_location = AVCHROMA_LOC_CENTER;
}

kiln_field_order FieldOrderOf(const AVFrame& frame, AVFieldOrder container) {
#ifdef AV_FRAME_FLAG_INTERLACED
  const bool is_interlaced = (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
  const bool top_first = (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
  const bool is_interlaced = frame.interlaced_frame != 0;
  const bool top_first = frame.top_field_first != 0;
#endif
  if (is_interlaced) return top_first ? KILN_TOP_FIELD_FIRST : KILN_BOTTOM_FIELD_FIRST;
  return FromAv(container);
}

kiln_field_order FromAv(AVFieldOrder container) {
  if (container == AV_FIELD_TT || container == AV_FIELD_TB) return KILN_TOP_FIELD_FIRST;
  if (container == AV_FIELD_BB || container == AV_FIELD_BT) return KILN_BOTTOM_FIELD_FIRST;
  return KILN_PROGRESSIVE;
}

AVFieldOrder ToAv(kiln_field_order order) {
  constexpr AVFieldOrder kOrders[] = {AV_FIELD_PROGRESSIVE, AV_FIELD_TB, AV_FIELD_BT};
  return kOrders[order];
}

kiln_picture PictureOf(const AVFrame& frame) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  auto picture = Sized<kiln_picture>({.format = FromAv(format).value_or(0),
                                      .width = static_cast<uint32_t>(frame.width),
                                      .height = static_cast<uint32_t>(frame.height),
                                      .color = ColorOf(frame)});
  for (int i = 0; i < av_pix_fmt_count_planes(format); ++i) {
    const int shift = i == 1 || i == 2 ? av_pix_fmt_desc_get(format)->log2_chroma_h : 0;
    const size_t rows = (picture.height + shift) >> shift;
    picture.planes[i] = {frame.data[i], frame.linesize[i], rows * std::abs(frame.linesize[i])};
  }
  return picture;
}

AvOwner<AVFrame> FrameOf(const kiln_picture& picture) {
  auto frame = Own(av_frame_alloc());
  frame->format = ToAv(picture.format);
  frame->width = static_cast<int>(picture.width);
  frame->height = static_cast<int>(picture.height);
  frame->color_primaries = AvCode<AVColorPrimaries>(picture.color.primaries);
  frame->color_trc = AvCode<AVColorTransferCharacteristic>(picture.color.transfer);
  for (size_t i = 0; i < std::size(picture.planes); ++i) {
    frame->data[i] = static_cast<uint8_t*>(picture.planes[i].data);
    frame->linesize[i] = static_cast<int>(picture.planes[i].stride);
  }
  return frame;
}

}  // namespace kiln::cli
