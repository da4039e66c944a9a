#pragma once

#include <string>
#include <vector>

#include "input/clip.hpp"

namespace kiln::cli {

// Undoes a clip's transfer curve, for EXR, which holds linear light with premultiplied alpha.
class LightDecoder {
 public:
  // Fails for a curve that has no one meaning as linear light. An unstated one is BT.709's.
  explicit LightDecoder(const Clip& clip);

  // From 16-bit RGB or RGBA, to FFmpeg's planes of floats.
  [[nodiscard]] AvOwner<AVFrame> Decode(const kiln_picture& picture, AVPixelFormat format) const;

 private:
  std::string name_;
  std::vector<float> light_;  // By code.
};

}  // namespace kiln::cli
