#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ffmpeg/av.hpp"

namespace kiln::cli {

// Floating-point pictures, such as EXR's, hold linear light with premultiplied alpha.
bool IsLinearLight(AVPixelFormat format);

// Turns them into 16-bit RGB with a transfer curve and straight alpha. What is above 1 is clipped.
class CurveEncoder {
 public:
  // Takes BT.709's or sRGB's H.273 code, and for any other keeps the light linear.
  explicit CurveEncoder(uint32_t transfer);

  [[nodiscard]] AvOwner<AVFrame> Encode(const AVFrame& frame, std::string_view path) const;

 private:
  [[nodiscard]] uint16_t CodeOf(float light) const;
  void EncodeRow(const std::vector<std::vector<float>>& components, uint16_t* to) const;

  AVColorTransferCharacteristic transfer_ = AVCOL_TRC_LINEAR;
  std::vector<uint16_t> codes_;  // By the leading bits of a float.
};

}  // namespace kiln::cli
