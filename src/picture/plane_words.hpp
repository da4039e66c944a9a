#pragma once

#include <array>
#include <cstdint>

#include "base/math.hpp"
#include "picture/picture_view.hpp"

namespace kiln {

// Where a picture's planes lie in a GPU's buffer, in the 32-bit words that kernels load and store.
struct PlaneWords {
  // Back to back, from the word `first`.
  PlaneWords(const PictureView& shape, uint32_t first) : end(first) {
    for (int plane = 0; plane < shape.format.plane_count(); ++plane) {
      offsets[plane] = end;
      strides[plane] = static_cast<uint32_t>(DivCeil(shape.RowBytes(plane), sizeof(uint32_t)));
      end += strides[plane] * shape.RowCount(plane);
    }
  }

  std::array<uint32_t, kMaxComponents> offsets{};
  std::array<uint32_t, kMaxComponents> strides{};
  uint32_t end;
};

}  // namespace kiln
