#include "picture/row_converter.hpp"

#include <algorithm>

namespace kiln {
namespace {

// The subsampling between enlarging and reducing. Greater values have more chroma.
kiln_chroma Widest(const Conversion& conversion) {
  if (conversion.mixes) return KILN_CHROMA_444;
  return std::max(conversion.from_chroma, conversion.to_chroma);
}

bool EndsRowPair(int y, int height) { return y % 2 == 1 || y == height - 1; }

}  // namespace

void RowConverter::Reserve(int max_width) {
  blended_.Reserve(max_width, 1);
  resampled_.Reserve(max_width, 4);
  mixed_.Reserve(max_width, 2 * kColorComponents);
  reduced_.Reserve(max_width, 2);
}

RowSet RowConverter::Convert(const Job& job, RowSource& source, int y) {
  RowSet rows{};
  for (int c = job.components.begin; c < job.components.end; ++c) {
    rows[c] = IsChroma(c) ? Enlarge(job, source, c, y) : source.Row(c, y);
  }
  if (job.conversion.mixes && rows[0] != nullptr) {
    const int first = y % 2 * kColorComponents;
    const RowSet mixed{mixed_[first], mixed_[first + 1], mixed_[first + 2], rows[kAlpha]};
    filters_.mix(rows, job.conversion, job.width, mixed);
    rows = mixed;
  }
  for (const int c : {1, 2}) {
    if (rows[c] != nullptr) rows[c] = Reduce(job, rows[c], c, y);
  }
  return rows;
}

float* RowConverter::Enlarge(const Job& job, RowSource& source, int component, int y) {
  const Conversion& conversion = job.conversion;
  const kiln_chroma from = conversion.from_chroma;
  const kiln_chroma to = Widest(conversion);
  if (ShiftY(to) != 0 && !EndsRowPair(y, job.height)) return nullptr;

  const int nearest = y >> ShiftY(from);
  const bool moves_siting = ShiftX(to) != 0 && conversion.from_siting != conversion.to_siting;
  if (from == to && !moves_siting) return source.Row(component, nearest);

  int other = nearest;
  if (ShiftY(from) != ShiftY(to)) {
    other = std::clamp(nearest + (y % 2 == 0 ? -1 : 1), 0, (job.height - 1) / 2);
  }
  const float* upper = source.Row(component, std::min(nearest, other));
  const float* lower = source.Row(component, std::max(nearest, other));
  const int from_width = Subsampled(job.width, ShiftX(from));
  const float* row = BlendWithEdges(upper, lower, other > nearest ? 0.25F : 0.75F, from_width);

  float* result = resampled_[y % 2 * 2 + component - 1];
  if (ShiftX(from) != ShiftX(to)) {
    filters_.double_width(row, conversion.from_siting, job.width, result);
  } else {
    const int towards = conversion.to_siting == KILN_SITING_CENTER ? 1 : -1;
    filters_.blend(row, row + towards, moves_siting ? 0.25F : 0, from_width, result);
  }
  return result;
}

float* RowConverter::Reduce(const Job& job, float* row, int component, int y) {
  const kiln_chroma from = Widest(job.conversion);
  const kiln_chroma to = job.conversion.to_chroma;
  if (from == to) return row;

  if (y % 2 == 0 || ShiftY(to) == 0) even_row_[component] = row;
  if (ShiftY(to) != 0 && !EndsRowPair(y, job.height)) return nullptr;

  const int from_width = Subsampled(job.width, ShiftX(from));
  float* result = reduced_[component - 1];
  if (ShiftX(from) == ShiftX(to)) {
    filters_.blend(even_row_[component], row, 0.5F, from_width, result);
  } else {
    filters_.halve_width(BlendWithEdges(even_row_[component], row, 0.5F, from_width),
                         job.conversion.to_siting, Subsampled(job.width, 1), result);
  }
  return result;
}

float* RowConverter::BlendWithEdges(const float* a, const float* b, float share_of_b, int count) {
  float* row = blended_[0];
  filters_.blend(a, b, share_of_b, count, row);
  row[-1] = row[0];
  row[count] = row[count - 1];
  return row;
}

}  // namespace kiln
