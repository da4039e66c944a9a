#include "output/light_decoder.hpp"

#include <cmath>
#include <functional>

#include "ffmpeg/pictures.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

std::function<double(double)> LightOf(const Clip& clip) {
  const kiln_color& color = clip.shape.color;
  const Presentation& shown = clip.presentation;
  const auto power = [](double gamma) {
    return [gamma](double level) { return std::pow(level, gamma); };
  };
  const auto refuse = [&](const std::string& curve) {
    return FileError(clip.name,
                     "has {}, for which no one linear light is right; convert it with --filter, or "
                     "give --transfer linear to keep its levels",
                     curve);
  };
  if (!shown.log_curve.empty()) throw refuse("a log curve");
  if (!IsStated(color.transfer) && !shown.icc_profile.empty()) throw refuse("an ICC profile");
  if (!IsStated(color.transfer) && shown.gamma != 0) return power(shown.gamma);
  switch (IsStated(color.transfer) ? color.transfer : uint32_t{AVCOL_TRC_BT709}) {
    case AVCOL_TRC_BT709:
    case AVCOL_TRC_SMPTE170M:
    case AVCOL_TRC_BT2020_10:
    case AVCOL_TRC_BT2020_12:
      return [](double level) {
        return level < 0.081 ? level / 4.5 : std::pow((level + 0.099) / 1.099, 1 / 0.45);
      };
    case AVCOL_TRC_IEC61966_2_1:
      return [](double level) {
        return level < 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4);
      };
    case AVCOL_TRC_GAMMA22:
      return power(2.2);
    case AVCOL_TRC_GAMMA28:
      return power(2.8);
    case AVCOL_TRC_LINEAR:
      return power(1);
    default:
      throw refuse(fmt::format("the curve {}", TransferName(color)));
  }
}

}  // namespace

LightDecoder::LightDecoder(const Clip& clip) : name_(clip.name), light_(UINT16_MAX + 1) {
  const auto light_of = LightOf(clip);
  for (size_t code = 0; code < light_.size(); ++code)
    light_[code] = static_cast<float>(light_of(static_cast<double>(code) / UINT16_MAX));
}

AvOwner<AVFrame> LightDecoder::Decode(const kiln_picture& picture, AVPixelFormat format) const {
  const AvOwner<AVFrame> codes = FrameOf(picture);
  AvOwner<AVFrame> result = FrameLike(*codes, format, name_);
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
  const ptrdiff_t count = layout.nb_components;
  for (ptrdiff_t y = 0; y < codes->height; ++y) {
    const auto* pixels = reinterpret_cast<const uint16_t*>(codes->data[0] + y * codes->linesize[0]);
    for (int c = 0; c < count; ++c) {
      const int plane = layout.comp[c].plane;
      auto* row = reinterpret_cast<float*>(result->data[plane] + y * result->linesize[plane]);
      for (int x = 0; x < codes->width; ++x) {
        const float alpha = count == 4 ? static_cast<float>(pixels[count * x + 3]) / UINT16_MAX : 1;
        row[x] = c == 3 ? alpha : alpha * light_[pixels[count * x + c]];
      }
    }
  }
  return result;
}

}  // namespace kiln::cli
