#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "model/prores_frame.hpp"
#include "support/coding.hpp"

namespace kiln::test {

inline kiln_stream_info ProresStream(int width, int height,
                                     kiln_profile profile = KILN_PROFILE_UNKNOWN,
                                     uint32_t alpha_depth = 0) {
  return Sized<kiln_stream_info>({.codec = KILN_CODEC_PRORES,
                                  .width = static_cast<uint32_t>(width),
                                  .height = static_cast<uint32_t>(height),
                                  .profile = profile,
                                  .alpha_depth = alpha_depth});
}

inline kiln_pixel_format FormatOf(const model::ProresFrame& frame, int depth) {
  return Planar(frame.is_444 ? KILN_CHROMA_444 : KILN_CHROMA_422, depth, frame.alpha_depth != 0);
}

// From nearly empty to dense, with levels of every size.
inline std::vector<int> RandomLevels(int blocks, int largest, std::mt19937& random) {
  const uint32_t rarity = 1U << random() % 10;
  std::vector<int> levels(size_t{64} * blocks);
  for (size_t i = 0; i < levels.size(); ++i) {
    if (std::cmp_greater_equal(i, blocks) && random() % rarity != 0) continue;
    const auto magnitude = static_cast<int>(random() % (largest + 1) >> random() % 10);
    levels[i] = random() % 2 == 0 ? magnitude : -magnitude;
  }
  return levels;
}

// Runs, small steps, jumps and both extremes.
inline std::vector<int> RandomAlpha(size_t count, int depth, std::mt19937& random) {
  const int max_code = (1 << depth) - 1;
  std::vector<int> values;
  for (int value = max_code - 1; values.size() < count;) {
    values.insert(values.end(), 1 + (random() % 600 >> random() % 16), value);
    const std::array choices{0, max_code, static_cast<int>(random()) & max_code,
                             value + static_cast<int>(random() % 19) - 9,
                             value + static_cast<int>(random() % 131) - 65};
    value = std::clamp(choices[random() % choices.size()], 0, max_code);
  }
  values.resize(count);
  return values;
}

// Fills in the pictures of a frame whose header is set.
inline model::ProresFrame WithRandomSlices(model::ProresFrame frame, int slice_width = 8,
                                           uint32_t seed = 1) {
  std::mt19937 random(seed);
  frame.CutPictures(slice_width);
  const int heaviest = frame.weights[0] || frame.weights[1] ? 63 : 4;
  for (model::ProresPicture& picture : frame.pictures) {
    for (model::ProresSlice& slice : picture.slices) {
      slice.quant_index = 1 + static_cast<int>(random() % 224 >> random() % 8);
      const int largest =
          std::max(3000 / (heaviest * std::max(slice.quant_index, 4 * slice.quant_index - 384)), 1);
      for (int c = 0; c < 3; ++c)
        slice.strings[c] =
            model::WriteLevels(RandomLevels(frame.BlocksOf(slice, c), largest, random));
      if (frame.alpha_depth == 0) continue;
      const size_t count = size_t{16} * slice.width * picture.LinesOf(slice);
      slice.strings[3] =
          model::WriteAlpha(RandomAlpha(count, frame.alpha_depth, random), frame.alpha_depth);
    }
  }
  return frame;
}

inline model::Planes Clamped(model::Planes planes, int depth, int reserved) {
  for (model::Plane& plane : planes) {
    for (double& code : plane.values)
      code = std::clamp<double>(code, reserved, (1 << depth) - 1 - reserved);
  }
  return planes;
}

// As Y'CbCr pictures hold it.
inline model::Planes Expected(const model::ProresFrame& frame, int depth) {
  return Clamped(frame.Decode(depth), depth, depth >= 10 ? 4 : 1);
}

}  // namespace kiln::test
