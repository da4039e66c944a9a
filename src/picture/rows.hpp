// Rows of floats, the form in which samples pass between pictures and codecs.
#pragma once

#include <array>
#include <cstddef>

#include "base/aligned_vector.hpp"
#include "base/math.hpp"
#include "picture/pixel_format.hpp"

namespace kiln {

// One row of each component, or null. Each has the margins of a RowBuffer.
using RowSet = std::array<float*, kMaxComponents>;

// Aligned rows with margins, so that kernels may run over either end instead of handling a tail.
class RowBuffer {
 public:
  static constexpr int kLeftMargin = 32;
  static constexpr int kRightMargin = 64;

  RowBuffer() = default;
  RowBuffer(int width, int rows) { Reserve(width, rows); }

  // Allocates only if it has never held as much. The samples are zeros or earlier ones.
  void Reserve(int width, int rows) {
    // An odd number of cache lines keeps the rows from sharing cache sets.
    const int stride = RoundUp(width, 32) + kLeftMargin + kRightMargin + 16;
    if (CheckedProduct(rows, stride) > samples_.size())
      samples_ = AlignedVector<float>(CheckedProduct(rows, stride));
    stride_ = stride;
  }

  [[nodiscard]] float* operator[](int row) { return samples_.data() + row * stride_ + kLeftMargin; }
  [[nodiscard]] ptrdiff_t stride() const { return stride_; }

 private:
  ptrdiff_t stride_ = 0;
  AlignedVector<float> samples_;
};

class RowSource {
 public:
  // Rows are asked for from the top down, but the one before the lowest so far may be asked for
  // again, and must still be valid. y counts the component's own rows. Alpha comes as codes of the
  // picture's depth, and is null where there is none.
  virtual float* Row(int component, int y) = 0;

 protected:
  ~RowSource() = default;
};

}  // namespace kiln
