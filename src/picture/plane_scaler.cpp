#include "picture/plane_scaler.hpp"

#include <utility>

namespace kiln {

int PlaneScaler::RowsPerBatch(const ScaleKernels& kernels, const ScaleTaps& taps, int component) {
  int most = 0;
  for (int field = 0; field < taps.scaling().source().field_count; ++field) {
    const Taps& down = taps.Down(component, field);
    for (int row = 0; row < down.axis().count; row += kernels.batch_rows)
      most = std::max(
          most,
          down.SamplesOf(Range{row, row + kernels.batch_rows}.Within(down.axis().count)).size());
  }
  return most;
}

void PlaneScaler::Prepare(const ScaleKernels& kernels, const ScaleTaps& taps, int component,
                          const Setup& setup) {
  const int fields = taps.scaling().source().field_count;
  kernels_ = &kernels;
  component_ = component;
  // Windows may reach stale words, with a weight of zero. Pairs would look like NaN to floats.
  if (std::exchange(words_, taps.words()) != taps.words()) {
    ring_ = {};
    columns_.clear();
  }
  across_ = &taps.Across(component);
  down_ = {&taps.Down(component, 0), &taps.Down(component, fields - 1)};
  to_pairs_ = setup.to_pairs;
  to_results_ = setup.levels;
  if (words_ == Words::kPairs) {
    const float scale = setup.levels.scale / to_pairs_.scale;
    to_results_ = {2 * scale / (1 << kPairBits), setup.levels.offset - scale * to_pairs_.offset};
    floats_.Reserve(setup.source_width, 1);
  }

  const int source_words = DivCeil(setup.source_width, SamplesPerWord(words_));
  const int rows = RowsPerBatch(kernels, taps, component);
  ring_rows_ = rows + setup.spare_rows;
  ring_.Reserve(source_words, fields * ring_rows_);
  ring_holds_.resize(CheckedProduct(fields, ring_rows_));
  batch_sources_.resize(rows + std::max(down_[0]->word_count(), down_[1]->word_count()));
  columns_.resize(CheckedProduct(source_words + across_->word_count() + RowBuffer::kRightMargin,
                                 kernels.batch_rows));
  results_.Reserve(setup.result_width, fields * kernels.batch_rows);
  Forget();
}

void PlaneScaler::Forget() {
  std::ranges::fill(ring_holds_, -1);
  batch_held_.fill(-1);
}

float* PlaneScaler::PlaceFor(int field, int row) {
  return words_ == Words::kPairs ? floats_[0] : ring_[SlotOf(field, row)];
}

void PlaneScaler::Take(int field, int row) {
  const int slot = SlotOf(field, row);
  if (words_ == Words::kPairs)
    kernels_->pair_floats(floats_[0], to_pairs_, across_->axis().samples, PairsAt(slot));
  ring_holds_[slot] = row;
}

void PlaneScaler::TakeCodes(int field, int row, const PixelFormat& format, const uint8_t* codes) {
  const int slot = SlotOf(field, row);
  kernels_->pair_codes(format, component_, codes, across_->axis().samples, PairsAt(slot));
  ring_holds_[slot] = row;
}

float* PlaneScaler::Row(int field, int row, FunctionRef<void(int row)> load) {
  const int batch_rows = kernels_->batch_rows;
  const int first = row / batch_rows * batch_rows;
  if (batch_held_[field] != first) {
    const Range rows = Range{first, first + batch_rows}.Within(down_[field]->axis().count);
    const Range sources = down_[field]->SamplesOf(rows);
    for (int source = sources.begin; source < sources.end; ++source) {
      if (ring_holds_[SlotOf(field, source)] != source) load(source);
    }
    FilterBatch(field, rows);
    batch_held_[field] = first;
  }
  return results_[field * batch_rows + row - first];
}

void PlaneScaler::FilterBatch(int field, Range rows) {
  const Taps& down = *down_[field];
  const Range sources = down.SamplesOf(rows);
  for (int i = 0; i < std::ssize(batch_sources_); ++i) {
    const int source = std::min(sources.begin + i, sources.end - 1);
    batch_sources_[i] = reinterpret_cast<const uint8_t*>(ring_[SlotOf(field, source)]);
  }
  ScaleBatch batch{.window_words = down.word_count(),
                   .across = *across_,
                   .columns = columns_.data(),
                   .to_results = to_results_,
                   .results = results_[field * kernels_->batch_rows],
                   .results_stride = results_.stride()};
  for (int i = 0; i < kernels_->batch_rows; ++i) {
    const int row = std::min(rows.begin + i, rows.end - 1);
    batch.windows[i] = &batch_sources_[down.firsts()[row] - sources.begin];
    batch.weights[i] = down.WeightsOf(row);
  }
  kernels_->filter[static_cast<int>(words_)](batch);
}

}  // namespace kiln
