#pragma once

#include <random>

#include "model/pyrowave_frame.hpp"
#include "support/coding.hpp"

namespace kiln::test {

inline kiln_stream_info StreamOf(model::Shape shape, int depth) {
  return PyrowaveStream(shape.width, shape.height, shape.is_444 ? KILN_CHROMA_444 : KILN_CHROMA_420,
                        depth);
}

inline model::Shape ShapeOf(const kiln_stream_info& stream) {
  return {static_cast<int>(stream.width), static_cast<int>(stream.height),
          stream.chroma == KILN_CHROMA_444};
}

inline model::Block8 RandomBlock8(int base_planes, std::mt19937& random) {
  model::Block8 part{base_planes, static_cast<int>(random() % 16)};
  for (int v = 0; v < 64; ++v) {
    if (v % 8 == 0) part.extra_planes[v / 8] = static_cast<int>(random() % 4);
    const auto magnitude =
        static_cast<int>(random() % (1U << (base_planes + part.extra_planes[v / 8])));
    part.values[v] = static_cast<int>(random() % 3) * magnitude - magnitude;
  }
  return part;
}

// Uses every field of the format, up to 18 planes, at scales that keep most samples in range.
inline model::WaveletFrame RandomFrame(model::Shape shape, uint32_t seed) {
  std::mt19937 random(seed);
  model::WaveletFrame frame{shape, static_cast<int>(seed % 8)};
  const int count = model::BlockCount(shape);
  for (int index = 0; index < count; ++index) {
    if (random() % 5 == 0) continue;
    const auto planes = static_cast<int>(random() % 16);
    model::Block32& block = frame.blocks.emplace_back(
        model::Block32{index, 8 * (planes + 12) + static_cast<int>(random() % 8)});
    const uint32_t ballot = random() % 4 == 0 ? 0xFFFF : random();
    for (int i = 0; i < 16; ++i) {
      if ((ballot >> i & 1) != 0)
        block.parts[i] = RandomBlock8(std::max(planes - static_cast<int>(random() % 4), 0), random);
    }
  }
  return frame;
}

}  // namespace kiln::test
