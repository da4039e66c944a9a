// Arithmetic on rows. It is unfused, because encoders must give the same bytes on every CPU.
#pragma once

#include "base/simd.hpp"
#include "picture/color.hpp"
#include "picture/rows.hpp"

namespace kiln {

struct RowFilters {
  static const RowFilters& For(const Simd& simd);

  // to = a + (b - a) * share_of_b
  void (*blend)(const float* a, const float* b, float share_of_b, int count, float* to);
  // These two read one sample beyond each end of `from`. count is the number of results.
  void (*double_width)(const float* from, kiln_siting siting, int count, float* to);
  void (*halve_width)(const float* from, kiln_siting siting, int count, float* to);
  void (*mix)(const RowSet& from, const Conversion& conversion, int count, const RowSet& to);
  // Maps a row in place to the nearest whole codes.
  void (*round)(float* row, Affine to_codes, int count);
};

}  // namespace kiln
