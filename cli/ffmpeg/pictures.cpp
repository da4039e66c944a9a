#include "ffmpeg/pictures.hpp"

#include <cstdlib>

#include "framekiln/framekiln.hpp"

namespace kiln::cli {
namespace {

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

AVChromaLocation LocationOf(kiln_siting siting) {
  constexpr AVChromaLocation kLocations[] = {AVCHROMA_LOC_UNSPECIFIED, AVCHROMA_LOC_LEFT,
                                             AVCHROMA_LOC_CENTER};
  return kLocations[siting];
}

const char* OrUnknown(const char* name) { return name != nullptr ? name : "unknown"; }

}  // namespace

kiln_color Overridden(kiln_color color, const kiln_color& preferred) {
  const auto take = [](uint32_t& code, uint32_t other) {
    if (IsStated(other)) code = other;
  };
  take(color.primaries, preferred.primaries);
  take(color.transfer, preferred.transfer);
  take(color.matrix, preferred.matrix);
  if (preferred.range != KILN_RANGE_UNKNOWN) color.range = preferred.range;
  return color;
}

kiln_color Without(kiln_color color, const kiln_color& preferred) {
  for (const auto code : {&kiln_color::primaries, &kiln_color::transfer, &kiln_color::matrix}) {
    if (IsStated(preferred.*code)) color.*code = 0;
  }
  if (preferred.range != KILN_RANGE_UNKNOWN) color.range = KILN_RANGE_UNKNOWN;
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
  return {track.color_primaries, track.color_trc, track.color_space,
          static_cast<kiln_range>(track.color_range)};
}

void SetColor(const kiln_color& color, AVCodecParameters& parameters) {
  parameters.color_primaries = AvCode<AVColorPrimaries>(color.primaries);
  parameters.color_trc = AvCode<AVColorTransferCharacteristic>(color.transfer);
  parameters.color_space = AvCode<AVColorSpace>(color.matrix);
  parameters.color_range = static_cast<AVColorRange>(color.range);
  parameters.chroma_location = LocationOf(color.siting);
}

void SetColor(const kiln_color& color, AVFrame& frame) {
  const bool is_rgb = FormatTraits(static_cast<AVPixelFormat>(frame.format)).is_rgb;
  frame.color_primaries = AvCode<AVColorPrimaries>(color.primaries);
  frame.color_trc = AvCode<AVColorTransferCharacteristic>(color.transfer);
  frame.colorspace = is_rgb ? AVCOL_SPC_RGB : AvCode<AVColorSpace>(color.matrix);
  frame.color_range = is_rgb ? AVCOL_RANGE_JPEG : static_cast<AVColorRange>(color.range);
  frame.chroma_location = LocationOf(color.siting);
}

const char* PrimariesName(const kiln_color& color) {
  return OrUnknown(av_color_primaries_name(AvCode<AVColorPrimaries>(color.primaries)));
}

const char* TransferName(const kiln_color& color) {
  return OrUnknown(av_color_transfer_name(AvCode<AVColorTransferCharacteristic>(color.transfer)));
}

const char* MatrixName(const kiln_color& color) {
  return OrUnknown(av_color_space_name(AvCode<AVColorSpace>(color.matrix)));
}

const char* NameOf(kiln_field_order order) {
  constexpr const char* kNames[] = {"progressive", "top field first", "bottom field first"};
  return kNames[order];
}

bool IsGrey(const AVFrame& frame) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  return format.nb_components < 3 && (format.flags & AV_PIX_FMT_FLAG_PAL) == 0;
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

void SetFieldOrder(kiln_field_order order, AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  if (order != KILN_PROGRESSIVE) frame.flags |= AV_FRAME_FLAG_INTERLACED;
  if (order == KILN_TOP_FIELD_FIRST) frame.flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
  frame.interlaced_frame = order != KILN_PROGRESSIVE ? 1 : 0;
  frame.top_field_first = order == KILN_TOP_FIELD_FIRST ? 1 : 0;
#endif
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
