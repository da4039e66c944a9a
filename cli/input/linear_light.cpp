#include "input/linear_light.hpp"

#include <bit>
#include <cmath>

namespace kiln::cli {
namespace {

// The table's steps are a 4096th of each octave.
constexpr int kDroppedBits = 11;
constexpr float kDarkest = 0x1p-22F;

constexpr uint32_t IndexOf(float light) {
  return (std::bit_cast<uint32_t>(light) - std::bit_cast<uint32_t>(kDarkest) +
          (1 << kDroppedBits >> 1)) >>
         kDroppedBits;
}

double Encoded(double light, AVColorTransferCharacteristic transfer) {
  if (transfer == AVCOL_TRC_BT709)
    return light < 0.018 ? 4.5 * light : 1.099 * std::pow(light, 0.45) - 0.099;
  if (transfer == AVCOL_TRC_IEC61966_2_1)
    return light < 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
  return light;
}

// Infinities become large numbers.
float FloatOfHalf(uint32_t half) {
  return std::bit_cast<float>((half & 0x8000) << 16 | (half & 0x7FFF) << 13) * 0x1p112F;
}

}  // namespace

bool IsLinearLight(AVPixelFormat format) {
  return (av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_FLOAT) != 0;
}

CurveEncoder::CurveEncoder(uint32_t transfer) : codes_(IndexOf(1) + 1) {
  if (transfer == AVCOL_TRC_BT709 || transfer == AVCOL_TRC_IEC61966_2_1)
    transfer_ = static_cast<AVColorTransferCharacteristic>(transfer);
  for (uint32_t i = 0; i < codes_.size(); ++i) {
    const auto light =
        std::bit_cast<float>(std::bit_cast<uint32_t>(kDarkest) + (i << kDroppedBits));
    codes_[i] = static_cast<uint16_t>(std::lround(UINT16_MAX * Encoded(light, transfer_)));
  }
}

uint16_t CurveEncoder::CodeOf(float light) const {
  return light > kDarkest ? codes_[IndexOf(std::min(light, 1.0F))] : 0;
}

void CurveEncoder::EncodeRow(const std::vector<std::vector<float>>& components,
                             uint16_t* to) const {
  const bool is_grey = components.size() < 3;
  const bool has_alpha = components.size() % 2 == 0;
  for (size_t x = 0; x < components[0].size(); ++x) {
    const float alpha = has_alpha ? std::fmin(std::fmax(components.back()[x], 0.0F), 1.0F) : 1;
    for (int c = 0; c < 3; ++c)
      *to++ = CodeOf(components[is_grey ? 0 : c][x] / (alpha > 0 ? alpha : 1));
    if (has_alpha) *to++ = static_cast<uint16_t>(std::lrint(UINT16_MAX * alpha));
  }
}

AvOwner<AVFrame> CurveEncoder::Encode(const AVFrame& frame, std::string_view path) const {
  const AVPixFmtDescriptor& source = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  const bool has_alpha = (source.flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  AvOwner<AVFrame> result =
      FrameLike(frame, has_alpha ? AV_PIX_FMT_RGBA64LE : AV_PIX_FMT_RGB48LE, path);
  result->color_trc = transfer_;

  std::vector<uint32_t> bits(frame.width);
  std::vector<std::vector<float>> rows(source.nb_components, std::vector<float>(frame.width));
  for (int y = 0; y < frame.height; ++y) {
    for (int c = 0; c < source.nb_components; ++c) {
      av_read_image_line2(bits.data(), const_cast<const uint8_t**>(frame.data), frame.linesize,
                          &source, 0, y, c, frame.width, 0, sizeof(uint32_t));
      std::ranges::transform(bits, rows[c].begin(), [&](uint32_t word) {
        return source.comp[c].depth == 16 ? FloatOfHalf(word) : std::bit_cast<float>(word);
      });
    }
    EncodeRow(rows, reinterpret_cast<uint16_t*>(result->data[0] +
                                                static_cast<ptrdiff_t>(y) * result->linesize[0]));
  }
  return result;
}

}  // namespace kiln::cli
