#include "ffmpeg/repacker.hpp"

#include <cmath>
#include <vector>

extern "C" {
#include <libavutil/intreadwrite.h>
#include <libswscale/swscale.h>
}

#include "ffmpeg/pictures.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

AVPixelFormat SharedFormatFor(AVPixelFormat format, bool adds_alpha) {
  // FFmpeg leaves RGB10A2's top bits undefined, where the library reads alpha. Its grey may have a
  // limited range, and the library's may not.
  const auto shared = FromAv(format);
  if (shared && shared != KILN_FORMAT_RGB10A2 && Describe(*shared).is_gray == 0 && !adds_alpha)
    return format;
  const FormatTraits traits(format);
  const bool has_alpha = traits.has_alpha || adds_alpha;
  if (traits.is_rgb) return ToAv(RgbFormat(traits.depth, has_alpha));
  const AVPixelFormat planar = ToAv(PlanarFormat(traits.chroma, traits.depth, has_alpha));
  return planar != AV_PIX_FMT_NONE ? planar : ToAv(PlanarFormat(traits.chroma, 16, has_alpha));
}

const AVPixFmtDescriptor& DescriptorOf(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

// `to` has one of the library's formats, in which this component has a sample for every pixel.
void StoreRow(const std::vector<uint16_t>& row, int y, int component, AVFrame& to) {
  const AVComponentDescriptor layout = DescriptorOf(to).comp[component];
  uint8_t* next =
      to.data[layout.plane] + static_cast<ptrdiff_t>(y) * to.linesize[layout.plane] + layout.offset;
  if (layout.depth > 8) {
    for (size_t x = 0; x < row.size(); ++x) AV_WL16(next + x * layout.step, row[x]);
  } else {
    for (size_t x = 0; x < row.size(); ++x) next[x * layout.step] = static_cast<uint8_t>(row[x]);
  }
}

// The codes from `black` to `white` are stretched over all of the target's.
void CopyComponent(const AVFrame& from, int its_component, int black, int white, AVFrame& to,
                   int component) {
  const int top = (1 << DescriptorOf(to).comp[component].depth) - 1;
  const float scale = static_cast<float>(top) / static_cast<float>(white - black);
  std::vector<uint16_t> row(from.width);
  for (int y = 0; y < from.height; ++y) {
    av_read_image_line2(row.data(), const_cast<const uint8_t**>(from.data), from.linesize,
                        &DescriptorOf(from), 0, y, its_component, from.width, 0, sizeof(uint16_t));
    if (black != 0 || white != top) {
      for (uint16_t& code : row)
        code = static_cast<uint16_t>(
            std::clamp(std::lrint(static_cast<float>(code - black) * scale), 0L, long{top}));
    }
    StoreRow(row, y, component, to);
  }
}

// libswscale changes the range of some kinds of grey, whatever it is told.
AvOwner<AVFrame> FromGrey(const AVFrame& grey, AVPixelFormat format, std::string_view path) {
  AvOwner<AVFrame> result = FrameLike(grey, format, path);
  const AVPixFmtDescriptor& source = DescriptorOf(grey);
  const int top = (1 << source.comp[0].depth) - 1;
  const bool is_inverted = grey.format == AV_PIX_FMT_MONOWHITE;
  CopyComponent(grey, 0, is_inverted ? top : 0, is_inverted ? 0 : top, *result, 0);
  if (source.nb_components == 2) CopyComponent(grey, 1, 0, top, *result, 3);
  const std::vector<uint16_t> neutral(grey.width, 1 << (DescriptorOf(*result).comp[1].depth - 1));
  for (const int component : {1, 2}) {
    for (int y = 0; y < grey.height; ++y) StoreRow(neutral, y, component, *result);
  }
  return result;
}

}  // namespace

void Repacker::Free::operator()(SwsContext* scaler) const { sws_freeContext(scaler); }

const AVFrame* Repacker::Repack(const AVFrame* source, AVPixelFormat format,
                                std::string_view path) {
  if (source->format == format) return source;
  const AVFrame& frame = *source;
  const auto from = static_cast<AVPixelFormat>(frame.format);
  constexpr int kFlags = SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;
  scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, frame.height, from,
                                     frame.width, frame.height, format, kFlags, nullptr, nullptr,
                                     nullptr));
  if (!scaler_) throw FileError(path, "cannot convert pixels of {}", av_get_pix_fmt_name(from));
  // Equal ranges keep the samples as they are.
  const int* factors = sws_getCoefficients(SWS_CS_DEFAULT);
  sws_setColorspaceDetails(scaler_.get(), factors, 0, factors, 0, 0, 1 << 16, 1 << 16);

  result_ = FrameLike(frame, format, path);
  CheckAv(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, result_->data,
                    result_->linesize),
          path, "convert a picture");
  return result_.get();
}

AvOwner<AVFrame> Repacker::ToShared(const AVFrame& source, const AVFrame* alpha,
                                    std::string_view path) {
  // libswscale would take FFmpeg's full-range twins of formats to limited range.
  auto result = Own(av_frame_clone(&source));
  const AVPixelFormat own = WithoutRange(static_cast<AVPixelFormat>(source.format));
  result->format = own;
  const AVPixelFormat format = SharedFormatFor(own, alpha != nullptr);
  result = IsGrey(source) ? FromGrey(source, format, path)
                          : Own(av_frame_clone(Repack(result.get(), format, path)));
  if (alpha == nullptr) return result;
  if (alpha->width != source.width || alpha->height != source.height)
    throw FileError(path, "has alpha of another size than its picture");
  const int depth = DescriptorOf(*alpha).comp[0].depth;
  const bool is_limited = alpha->color_range == AVCOL_RANGE_MPEG && depth >= 8;
  CopyComponent(*alpha, 0, is_limited ? 16 << (depth - 8) : 0,
                is_limited ? 235 << (depth - 8) : (1 << depth) - 1, *result, 3);
  return result;
}

}  // namespace kiln::cli
