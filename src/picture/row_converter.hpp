#pragma once

#include "base/simd.hpp"
#include "picture/color.hpp"
#include "picture/row_filters.hpp"
#include "picture/rows.hpp"

namespace kiln {

// Changes the subsampling and the matrix of rows as they pass. Rows that need neither are handed
// on untouched: Conversion::levels is left to the picture's loads and stores.
class RowConverter {
 public:
  struct Job {
    const Conversion& conversion;
    int width;
    int height;
    // All three colour components, or none, if the conversion mixes them.
    Range components;
  };

  RowConverter(const Simd& simd, int max_width) : filters_(RowFilters::For(simd)) {
    Reserve(max_width);
  }

  void Reserve(int max_width);

  // The rows that the picture's row y completes. Calls go down the picture from an even y. A 4:2:0
  // target has chroma only at odd rows and the last one.
  RowSet Convert(const Job& job, RowSource& source, int y);

 private:
  float* Enlarge(const Job& job, RowSource& source, int component, int y);
  float* Reduce(const Job& job, float* row, int component, int y);
  float* BlendWithEdges(const float* a, const float* b, float share_of_b, int count);

  const RowFilters& filters_;
  RowBuffer blended_;
  RowBuffer resampled_;  // Two for each chroma component: an even row and an odd one.
  RowBuffer mixed_;      // Likewise for each colour component.
  RowBuffer reduced_;
  RowSet even_row_{};
};

}  // namespace kiln
