#include "picture/scaler.hpp"

#include <utility>

namespace kiln {
namespace {

// Filtering across is the slower, so it is done where there are fewer rows. But a picture that
// shrinks more than this many times would need a huge ring of whole rows.
constexpr int kMostShrinkForWideRing = 8;

}  // namespace

void PlaneScaler::Prepare(const ScaleKernels& kernels, const ScaleTaps& taps, int component,
                          int source_width, int result_width, int spare_rows) {
  const int fields = taps.scaling().source().field_count;
  kernels_ = &kernels;
  across_ = &taps.Across(component);
  down_ = {&taps.Down(component, 0), &taps.Down(component, fields - 1)};
  const Axis& down = down_[0]->axis();
  filters_across_first_ =
      !across_->axis().is_copy() &&
      (down.step <= down.unit || down.step > kMostShrinkForWideRing * down.unit);
  const int length = std::max(down_[0]->length(), down_[1]->length());
  ring_rows_ = length + spare_rows;
  ring_.Reserve(filters_across_first_ ? across_->axis().count : source_width, fields * ring_rows_);
  between_.Reserve(source_width, 1);
  result_.Reserve(result_width, 1);
  held_.assign(CheckedProduct(fields, ring_rows_), -1);
  window_.resize(length);
}

float* PlaneScaler::PlaceFor(int field, int row) {
  return filters_across_first_ ? between_[0] : ring_[SlotOf(field, row)];
}

void PlaneScaler::Take(int field, int row) {
  const int slot = SlotOf(field, row);
  if (filters_across_first_) kernels_->filter_across(*across_, between_[0], ring_[slot]);
  held_[slot] = row;
}

Range PlaneScaler::WindowOf(int field, int row) const {
  const int first = down_[field]->firsts()[row];
  return {first, first + down_[field]->length()};
}

float* PlaneScaler::Filter(int field, int row) {
  const Axis& across = across_->axis();
  const bool is_last = filters_across_first_ || across.is_copy();
  // Whole cache lines, where the columns may be chosen freely.
  Range columns{across.samples.begin / 16 * 16, across.samples.end};
  if (is_last) columns.begin = filters_across_first_ ? 0 : across_->firsts()[0];
  if (is_last) columns.end = columns.begin + across.count;

  const Range rows = WindowOf(field, row);
  for (int i = 0; i < rows.size(); ++i)
    window_[i] = ring_[SlotOf(field, rows.begin + i)] + columns.begin;
  kernels_->filter_down(std::span(window_).first(rows.size()),
                        down_[field]->weights() + static_cast<ptrdiff_t>(row) * rows.size(),
                        columns.size(), is_last ? result_[0] : between_[0] + columns.begin);
  if (!is_last) kernels_->filter_across(*across_, between_[0], result_[0]);
  return result_[0];
}

void Scaler::Prepare(const ScaleTaps& taps, const RowFiller& filler, int source_width,
                     float opaque) {
  taps_ = &taps;
  opaque_ = opaque;
  const bool weighs = scaling().weighs_by_alpha();
  const kiln_chroma chroma = scaling().source_chroma();
  // Rows that are loaded together must wait for the component whose filter lags the most. Chroma
  // that becomes 4:2:0 has a window of another length, and moves on every other row.
  const int lengths[] = {taps.Down(0, 0).length(), taps.Down(1, 0).length() << ShiftY(chroma)};
  const bool is_in_step = taps.Down(0, 0).axis() == taps.Down(1, 0).axis();
  const int spare_rows = is_in_step ? 0 : std::max(lengths[0], lengths[1]) + 2;
  const auto prepare = [&](int plane, int component) {
    const bool mixes_kinds =
        weighs || (filler.GroupOf(component).Contains(0) && filler.GroupOf(component).Contains(1));
    planes_[plane].Prepare(
        kernels_, taps, component, Subsampled(source_width, ShiftX(chroma, component)),
        std::max(min_width_, scaling().target().width), mixes_kinds ? spare_rows : 0);
  };
  const int count = scaling().source().has_alpha ? kMaxComponents : filler.GroupOf(2).end;
  for (int c = 0; c < count; ++c) prepare(c, c);
  for (int c = 0; weighs && c < kColorComponents; ++c) prepare(kWeighted + c, c);
  if (weighs) prepare(kChromaAlpha, 1);
}

void Scaler::Open(RowFiller& filler, int first, int step) {
  filler_ = &filler;
  first_row_ = first;
  row_step_ = step;
  alpha_y_.fill(-1);
}

void Scaler::Forget() {
  for (PlaneScaler& plane : planes_) plane.Forget();
}

float* Scaler::Row(int component, int y) {
  if (component == kAlpha && !scaling().source().has_alpha) return nullptr;
  if (!scaling().weighs_by_alpha()) return Filter(component, component, y);

  const int kind = IsChroma(component) ? 1 : 0;
  if (std::exchange(alpha_y_[kind], y) != y)
    alpha_rows_[kind] = Filter(kind == 0 ? kAlpha : kChromaAlpha, component, y);
  if (component == kAlpha) return alpha_rows_[kind];
  float* color = Filter(component, component, y);
  kernels_.unweigh(Filter(kWeighted + component, component, y), alpha_rows_[kind], opaque_,
                   taps_->Across(component).axis().count, color);
  return color;
}

float* Scaler::Filter(int plane, int component, int y) {
  const int fields = scaling().source().field_count;
  const int in_frame = first_row_ + y * row_step_;
  const int field = in_frame % fields;
  // A field of 4:2:0 may be asked for a row of chroma that it lacks.
  const int row = std::min(in_frame / fields, taps_->Down(component, field).axis().count - 1);
  const Range window = planes_[plane].WindowOf(field, row);
  for (int source_row = window.begin; source_row < window.end; ++source_row) {
    if (!planes_[plane].Holds(field, source_row)) Load(component, field, source_row);
  }
  return planes_[plane].Filter(field, row);
}

void Scaler::Load(int component, int field, int row) {
  if (scaling().weighs_by_alpha())
    return LoadWeighted(field, row << ShiftY(scaling().source_chroma(), component));
  const Range group = filler_->GroupOf(component);
  RowSet rows{};
  Fill(group, field, row, rows);
  const int end = scaling().source().has_alpha ? group.end : std::min(group.end, kColorComponents);
  for (int c = group.begin; c < end; ++c) planes_[c].Take(field, row);
}

// y counts the field's rows of pixels. Chroma of 4:2:0 comes with the even ones.
void Scaler::LoadWeighted(int field, int y) {
  const kiln_chroma chroma = scaling().source_chroma();
  const auto row_of = [&](int component) { return y >> ShiftY(chroma, component); };
  RowSet rows{};
  for (int c = 0; c < kMaxComponents; c = filler_->GroupOf(c).end) {
    if (row_of(c) << ShiftY(chroma, c) == y) Fill(filler_->GroupOf(c), field, row_of(c), rows);
  }
  for (int c = 0; c < kColorComponents; ++c) {
    if (rows[c] == nullptr) continue;
    const int row = row_of(c);
    kernels_.weigh(rows[c], rows[kAlpha], ShiftX(chroma, c), taps_->Across(c).axis().samples,
                   planes_[kWeighted + c].PlaceFor(field, row),
                   c == 0 ? rows[kAlpha] : planes_[kChromaAlpha].PlaceFor(field, row));
    planes_[c].Take(field, row);
    planes_[kWeighted + c].Take(field, row);
  }
  planes_[kAlpha].Take(field, y);
  if (rows[1] != nullptr) planes_[kChromaAlpha].Take(field, row_of(1));
}

void Scaler::Fill(Range group, int field, int row, RowSet& rows) {
  for (int c = group.begin; c < group.end; ++c) rows[c] = planes_[c].PlaceFor(field, row);
  filler_->Fill(group, row * scaling().source().field_count + field, rows);
}

}  // namespace kiln
