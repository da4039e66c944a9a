#include "pyrowave/cpu/analysis.hpp"

#include <algorithm>
#include <cstdlib>

namespace kiln::pyrowave {
namespace {

constexpr int kRingRows = Lifting::kWindowRows;

int FirstWindowRow(int strip_row) { return 2 * kStripRows * strip_row - Lifting::kRowsAbove; }
int WindowEnd(int strip_row) { return FirstWindowRow(strip_row) + Lifting::kWindowRows; }

}  // namespace

Analysis::Analysis(const Simd& simd, const Layout& layout, int component, int level, int last_level)
    : lifting_(Lifting::For(simd)),
      layout_(layout),
      component_(component),
      level_(level),
      width_(layout.BandWidth(level)),
      height_(layout.BandHeight(level)),
      low_rows_(width_, kRingRows),
      high_rows_(width_, kRingRows),
      low_strip_row_(width_, kStripRows) {
  if (level < last_level)
    coarser_ = std::make_unique<Analysis>(simd, layout, component, level + 1, last_level);
}

Range Analysis::Open(Range strip_rows, StripSink sink, RowBuffer* low_band) {
  sink_ = sink;
  low_band_ = low_band;
  owned_ = pending_ = strip_rows;
  if (coarser_) {
    const Range low_rows = coarser_->Open(strip_rows, sink, low_band);
    owned_ = {2 * coarser_->owned_.begin, 2 * coarser_->owned_.end};
    pending_ = {low_rows.begin / kStripRows, DivCeil(low_rows.end, kStripRows)};
  }
  needed_rows_ =
      Range{FirstWindowRow(pending_.begin), WindowEnd(pending_.end - 1)}.Within(2 * height_);
  return needed_rows_;
}

void Analysis::Push(int y, float* row) {
  if (!needed_rows_.Contains(y)) return;
  const int last = 2 * width_ - 1;
  for (int i = 1; i <= 4; ++i) {
    row[-i] = row[i];
    row[last + i] = row[last - i];
  }
  lifting_.analyse_row(row, width_, low_rows_[y % kRingRows], high_rows_[y % kRingRows]);
  while (pending_.size() > 0 && y + 1 >= std::min(WindowEnd(pending_.begin), needed_rows_.end)) {
    LiftStripRow(pending_.begin++);
  }
}

void Analysis::LiftStripRow(int strip_row) {
  Lifting::Window low_window;
  Lifting::Window high_window;
  const int last = 2 * height_ - 1;
  for (int i = 0; i < Lifting::kWindowRows; ++i) {
    const int mirrored = std::abs(last - std::abs(last - std::abs(FirstWindowRow(strip_row) + i)));
    low_window[i] = low_rows_[mirrored % kRingRows];
    high_window[i] = high_rows_[mirrored % kRingRows];
  }

  const bool passes_low_band = level_ < kCoarsestLevel;
  Strip strips[4];
  for (int x = 0; x < width_; x += kBlockSide) {
    Tile<float> low_low{strips[kLL].rows[0]};
    if (passes_low_band) low_low = {low_strip_row_[0] + x, low_strip_row_.stride()};
    lifting_.analyse_columns(low_window, x, low_low, strips[kLH]);
    if (!owned_.Contains(strip_row)) continue;

    lifting_.analyse_columns(high_window, x, {strips[kHL].rows[0]}, strips[kHH]);
    for (const Orientation orientation : {kLL, kHL, kLH, kHH}) {
      if (orientation == kLL && passes_low_band) continue;
      Emit(orientation, x / kBlockSide, strip_row, strips[orientation]);
    }
  }
  for (int y = 0; passes_low_band && y < kStripRows; ++y) {
    if (coarser_) {
      coarser_->Push(strip_row * kStripRows + y, low_strip_row_[y]);
    } else {
      // Another core may hold these lines, and gives them up fastest in order.
      std::copy_n(low_strip_row_[y], width_, (*low_band_)[strip_row * kStripRows + y]);
    }
  }
}

void Analysis::Emit(Orientation orientation, int column, int strip_row, Strip& strip) const {
  const int columns = std::min(kBlockSide, width_ - column * kBlockSide);
  const int rows = std::min(kStripRows, height_ - strip_row * kStripRows);
  for (int y = columns < kBlockSide ? 0 : rows; y < kStripRows; ++y) {
    std::fill(strip.rows[y] + (y < rows ? columns : 0), std::end(strip.rows[y]), 0.0F);
  }
  (*sink_)(layout_.BandAt(level_, component_, orientation), column, strip_row, strip);
}

PictureAnalysis::PictureAnalysis(const Simd& simd, const Layout& layout, int last_level)
    : layout_(layout), reader_(simd, 2 * layout.BandWidth(0)) {
  for (int c = 0; c < kColorComponents; ++c) {
    components_.emplace_back(simd, layout, c, layout.FinestLevel(c), last_level);
  }
}

void PictureAnalysis::Run(Range components, Range strip_rows, StripSink sink,
                          RowBuffer* low_bands) {
  // Padding repeats the last row, so a part that lies below the picture still reads that one.
  Range rows{layout_.height() - 1, 0};
  std::array<Range, kColorComponents> needed{};
  for (int c = components.begin; c < components.end; ++c) {
    needed[c] =
        components_[c].Open(strip_rows, sink, low_bands != nullptr ? low_bands + c : nullptr);
    const int shift = layout_.FinestLevel(c);
    rows = {std::min(rows.begin, needed[c].begin << shift),
            std::max(rows.end, needed[c].end << shift)};
  }
  rows = Range{rows.begin / 2 * 2, RoundUp(rows.end, 2)}.Within(layout_.height());

  reader_.Read({rows, components}, [&](int c, int y, float* row) {
    const int level = layout_.FinestLevel(c);
    const int width = layout_.width() >> level;
    std::fill(row + width, row + 2 * layout_.BandWidth(level), row[width - 1]);
    const int end = y + 1 == layout_.height() >> level ? needed[c].end : y + 1;
    for (; y < end; ++y) components_[c].Push(y, row);
  });
}

}  // namespace kiln::pyrowave
