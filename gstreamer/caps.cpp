#include "caps.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

namespace kiln::gst {
namespace {

// By name, since older versions of GStreamer lack some.
const std::map<GstVideoFormat, kiln_pixel_format>& SharedFormats() {
  static const auto kFormats = [] {
    std::map<GstVideoFormat, kiln_pixel_format> formats;
    const auto add = [&](const std::string& name, kiln_pixel_format format) {
      formats[gst_video_format_from_string(name.c_str())] = format;
    };
    int layout = KILN_LAYOUT_YUV420;
    for (const std::string name : {"I420", "I422", "Y444", "A420", "A422", "A444"}) {
      add(name == "I422" ? "Y42B" : name, KILN_FORMAT(layout, 8));
      for (const int depth : {10, 12, 16})
        add(name + "_" + std::to_string(depth) + "LE", KILN_FORMAT(layout, depth));
      ++layout;
    }
    add("NV12", KILN_FORMAT_NV12);
    add("NV16", KILN_FORMAT(KILN_LAYOUT_SEMIPLANAR422, 8));
    add("P010_10LE", KILN_FORMAT_P010);
    add("UYVY", KILN_FORMAT_UYVY);
    add("v210", KILN_FORMAT_V210);
    add("RGB", KILN_FORMAT(KILN_LAYOUT_RGB, 8));
    add("RGBA", KILN_FORMAT_RGBA);
    add("RGBx", KILN_FORMAT_RGBA);
    add("BGRA", KILN_FORMAT_BGRA);
    add("BGRx", KILN_FORMAT_BGRA);
    add("RGBA64_LE", KILN_FORMAT_RGBA16);
    add("RGB10A2_LE", KILN_FORMAT_RGB10A2);
    formats.erase(GST_VIDEO_FORMAT_UNKNOWN);
    return formats;
  }();
  return kFormats;
}

kiln_chroma ChromaOf(const GstVideoFormatInfo& format) {
  if (format.w_sub[1] == 0) return KILN_CHROMA_444;
  return format.h_sub[1] == 0 ? KILN_CHROMA_422 : KILN_CHROMA_420;
}

kiln_color ColorOf(const GstVideoColorimetry& color, GstVideoChromaSite site) {
  constexpr kiln_range kRanges[] = {KILN_RANGE_UNKNOWN, KILN_RANGE_FULL, KILN_RANGE_LIMITED};
  const kiln_siting siting =
      (site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0 ? KILN_SITING_LEFT : KILN_SITING_CENTER;
  return {gst_video_color_primaries_to_iso(color.primaries),
          gst_video_transfer_function_to_iso(color.transfer),
          gst_video_color_matrix_to_iso(color.matrix), kRanges[color.range],
          site != GST_VIDEO_CHROMA_SITE_UNKNOWN ? siting : KILN_SITING_UNKNOWN};
}

}  // namespace

void AddPads(GstElementClass* type, const Codec& codec, GstPadDirection raw_side) {
  const Ref<GstCaps> raw = RawCaps(FormatsFor(KILN_FORMAT_YUV422P10));
  const Ref<GstCaps> coded(gst_caps_new_empty_simple(codec.media_type));
  for (const GstPadDirection side : {GST_PAD_SINK, GST_PAD_SRC}) {
    gst_element_class_add_pad_template(
        type, gst_pad_template_new(side == GST_PAD_SRC ? "src" : "sink", side, GST_PAD_ALWAYS,
                                   (side == raw_side ? raw : coded).get()));
  }
}

std::vector<GstVideoFormat> FormatsFor(kiln_pixel_format native) {
  const kiln_format_info stream = Describe(native);
  std::vector<GstVideoFormat> formats;
  for (const auto& [format, ours] : SharedFormats()) formats.push_back(format);
  std::ranges::sort(formats, {}, [&](GstVideoFormat id) {
    const GstVideoFormatInfo& format = *gst_video_format_get_info(id);
    const bool has_alpha = GST_VIDEO_FORMAT_INFO_HAS_ALPHA(&format) && format.depth[3] >= 8;
    const int spare_bits = static_cast<int>(format.depth[0] - stream.bit_depth);
    return std::tuple(has_alpha != (stream.alpha_depth != 0), ChromaOf(format) < stream.chroma,
                      std::max(-spare_bits, 0), GST_VIDEO_FORMAT_INFO_IS_RGB(&format),
                      ChromaOf(format), spare_bits, format.n_planes < 3, id);
  });
  return formats;
}

Ref<GstCaps> RawCaps(const std::vector<GstVideoFormat>& formats) {
  return Ref<GstCaps>(gst_video_make_raw_caps(formats.data(), formats.size()));
}

kiln_color ColorOf(const GstVideoInfo& info) { return ColorOf(info.colorimetry, info.chroma_site); }

kiln_color ColorOf(const GstStructure& caps) {
  GstVideoColorimetry color{};
  if (const char* name = gst_structure_get_string(&caps, "colorimetry"))
    gst_video_colorimetry_from_string(&color, name);
  const char* site = gst_structure_get_string(&caps, "chroma-site");
  return ColorOf(color, site != nullptr ? gst_video_chroma_site_from_string(site)
                                        : GST_VIDEO_CHROMA_SITE_UNKNOWN);
}

void SetColor(const kiln_color& color, GstVideoInfo& info) {
  GstVideoColorimetry& theirs = info.colorimetry;
  if (IsKnown(color.primaries))
    theirs.primaries = gst_video_color_primaries_from_iso(color.primaries);
  if (IsKnown(color.transfer))
    theirs.transfer = gst_video_transfer_function_from_iso(color.transfer);
  if (IsKnown(color.matrix)) theirs.matrix = gst_video_color_matrix_from_iso(color.matrix);
  theirs.range =
      color.range == KILN_RANGE_FULL ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235;
  info.chroma_site =
      color.siting == KILN_SITING_CENTER ? GST_VIDEO_CHROMA_SITE_JPEG : GST_VIDEO_CHROMA_SITE_MPEG2;
  if (GST_VIDEO_INFO_IS_RGB(&info)) {
    theirs.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
    theirs.range = GST_VIDEO_COLOR_RANGE_0_255;
  }
}

kiln_picture ShapeOf(const GstVideoInfo& info) {
  return Sized<kiln_picture>({.format = SharedFormats().at(GST_VIDEO_INFO_FORMAT(&info)),
                              .width = static_cast<uint32_t>(info.width),
                              .height = static_cast<uint32_t>(info.height),
                              .color = ColorOf(info)});
}

MappedPicture::MappedPicture(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags flags)
    : kiln_picture(ShapeOf(info)) {
  if (gst_video_frame_map(&frame_, &info, buffer, flags) == FALSE)
    throw std::runtime_error("cannot map a picture");
  if (GST_VIDEO_FRAME_IS_INTERLACED(&frame_)) {
    field_order = GST_VIDEO_FRAME_IS_TFF(&frame_) ? KILN_TOP_FIELD_FIRST : KILN_BOTTOM_FIELD_FIRST;
  }
  for (guint i = 0; i < GST_VIDEO_FRAME_N_PLANES(&frame_); ++i) {
    const ptrdiff_t stride = GST_VIDEO_FRAME_PLANE_STRIDE(&frame_, i);
    planes[i] = {frame_.data[i], stride,
                 static_cast<size_t>(std::abs(stride) * GST_VIDEO_FRAME_COMP_HEIGHT(&frame_, i))};
  }
}

}  // namespace kiln::gst
