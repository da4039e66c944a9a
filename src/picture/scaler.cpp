#include "picture/scaler.hpp"

namespace kiln {

void Scaler::Prepare(const ScaleTaps& taps, const RowFiller& filler, const Source& source,
                     const std::array<Affine, kMaxComponents>& levels) {
  taps_ = &taps;
  opaque_ = source.opaque;
  const bool weighs = scaling().weighs_by_alpha();
  const kiln_chroma chroma = scaling().source_chroma();
  const int result_width = std::max(min_width_, scaling().target().width);
  // Luma and chroma that are loaded together must wait for each other, if their batches differ.
  const bool is_in_step = taps.Down(0, 0).axis() == taps.Down(1, 0).axis();
  const int spare_rows = std::max(PlaneScaler::RowsPerBatch(kernels_, taps, 0),
                                  PlaneScaler::RowsPerBatch(kernels_, taps, 1) << ShiftY(chroma));
  const bool waits = !is_in_step && (weighs || filler.GroupOf(0).Contains(1));
  const float to_pairs = (1 << 16) / source.span;
  const auto prepare = [&](int plane, int component) {
    planes_[plane].Prepare(kernels_, taps, component,
                           {.source_width = Subsampled(source.width, ShiftX(chroma, component)),
                            .result_width = result_width,
                            .spare_rows = waits ? spare_rows : 0,
                            .to_pairs = {to_pairs, -source.lowest * to_pairs + INT16_MIN},
                            .levels = scaling().source().has_alpha ? Affine{} : levels[component]});
  };
  const int count = scaling().source().has_alpha ? kMaxComponents : filler.GroupOf(2).end;
  for (int c = 0; c < count; ++c) prepare(c, c);
  if (!weighs) return;
  for (int c = 0; c < kColorComponents; ++c) prepare(kWeighted + c, c);
  prepare(kChromaAlpha, 1);
  unweighed_.Reserve(result_width, kColorComponents);
}

void Scaler::Open(RowFiller& filler, int first, int step) {
  filler_ = &filler;
  first_row_ = first;
  row_step_ = step;
}

void Scaler::Forget() {
  for (PlaneScaler& plane : planes_) plane.Forget();
}

float* Scaler::Row(int component, int y) {
  if (component == kAlpha && !scaling().source().has_alpha) return nullptr;
  float* plain = Filter(component, component, y);
  if (!scaling().weighs_by_alpha() || component == kAlpha) return plain;
  const bool has_own_alpha = IsChroma(component) && &taps_->Across(1) != &taps_->Across(0);
  kernels_.unweigh(plain, Filter(kWeighted + component, component, y),
                   Filter(has_own_alpha ? kChromaAlpha : kAlpha, component, y), opaque_,
                   taps_->Across(component).axis().count, unweighed_[component]);
  return unweighed_[component];
}

float* Scaler::Filter(int plane, int component, int y) {
  const int fields = scaling().source().field_count;
  const int in_frame = first_row_ + y * row_step_;
  const int field = in_frame % fields;
  // A field of 4:2:0 may be asked for a row of chroma that it lacks.
  const int row = std::min(in_frame / fields, taps_->Down(component, field).axis().count - 1);
  return planes_[plane].Row(field, row, [&](int source) { Load(component, field, source); });
}

void Scaler::Load(int component, int field, int row) {
  if (scaling().weighs_by_alpha())
    return LoadWeighted(field, row << ShiftY(scaling().source_chroma(), component));
  const Range group = filler_->GroupOf(component);
  const int end = scaling().source().has_alpha ? group.end : std::min(group.end, kColorComponents);
  if (taps_->words() == Words::kPairs) {
    if (const auto codes = filler_->PlanesAt(group, row * scaling().source().field_count + field)) {
      for (int c = group.begin; c < end; ++c)
        planes_[c].TakeCodes(field, row, codes->format, codes->Row(codes->format.PlaneOf(c), 0));
      return;
    }
  }
  RowSet rows{};
  Fill(group, field, row, rows);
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
