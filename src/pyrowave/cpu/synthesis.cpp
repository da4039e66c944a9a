#include "pyrowave/cpu/synthesis.hpp"

#include <limits>

namespace kiln::pyrowave {

Synthesis::Synthesis(const Simd& simd, const Layout& layout, int component, int level)
    : lifting_(Lifting::For(simd)),
      width_(layout.BandWidth(level)),
      height_(layout.BandHeight(level)),
      low_band_(width_, kStripRows),
      state_(width_, 2 * Lifting::kStateRows),
      lifted_(width_, 2 * kRows) {
  if (level < kCoarsestLevel) {
    coarser_ = std::make_unique<Synthesis>(simd, layout, component, level + 1);
  }
  for (const Orientation orientation : {kHL, kLH, kHH, kLL}) {
    if (orientation == kLL && coarser_) continue;
    const Band& band = layout.BandAt(level, component, orientation);
    readers_.emplace_back(simd, band, LiftingGain(band, layout.FinestLevel(component)));
  }
}

void Synthesis::Open(const FrameIndex& frame, int first_row) {
  // The filter reaches two band rows up. Whatever state is left over only spoils rows above that.
  next_strip_row_ = std::max(0, first_row / 2 - 2) / kStripRows;
  for (BandReader& reader : readers_) reader.Open(frame, next_strip_row_);
  if (coarser_) coarser_->Open(frame, next_strip_row_ * kStripRows);
}

void Synthesis::ProduceRow(int y, float limit, float* row) {
  const int position = y + Lifting::kLag;
  while (next_strip_row_ <= position / kRows) LiftStripRow(next_strip_row_++);
  lifting_.synthesise_row(lifted_[position % kRows], lifted_[kRows + position % kRows], width_,
                          limit, row);
}

void Synthesis::LiftStripRow(int strip_row) {
  const int first_row = strip_row * kStripRows;
  for (int y = first_row; coarser_ && y < std::min(first_row + kStripRows, height_); ++y) {
    coarser_->ProduceRow(y, std::numeric_limits<float>::max(), low_band_[y - first_row]);
  }

  // Decoding runs a column ahead of lifting, whose wide loads would otherwise wait for the
  // decoder's narrow stores.
  Strip scratch[2][4];
  const Strip* strips[2][4] = {};
  const int columns = DivCeil(width_, kBlockSide);
  for (int column = -1; column < columns; ++column) {
    const int next = column + 1;
    for (size_t i = 0; next < columns && i < readers_.size(); ++i) {
      strips[next % 2][i] = &readers_[i].Read(next, strip_row, scratch[next % 2][i]);
    }
    if (column < 0) continue;

    const auto [hl, lh, hh, ll] = strips[column % 2];
    const int x = column * kBlockSide;
    const Tile<const float> low_low = coarser_
                                          ? Tile<const float>{low_band_[0] + x, low_band_.stride()}
                                          : Tile<const float>{ll->rows[0]};
    lifting_.synthesise_columns(low_low, *lh, first_row, height_, {state_[0] + x, state_.stride()},
                                {lifted_[0] + x, lifted_.stride()});
    lifting_.synthesise_columns({hl->rows[0]}, *hh, first_row, height_,
                                {state_[Lifting::kStateRows] + x, state_.stride()},
                                {lifted_[kRows] + x, lifted_.stride()});
  }
  for (int y = 0; y < kRows; ++y) MirrorEnds(lifted_[y], lifted_[kRows + y]);
}

// Whole-sample symmetry of the interleaved row, which starts low-pass and ends high-pass.
void Synthesis::MirrorEnds(float* low, float* high) const {
  for (int i = 0; i < 2; ++i) {
    low[-1 - i] = low[1 + i];
    high[-1 - i] = high[i];
    low[width_ + i] = low[width_ - 1 - i];
    high[width_ + i] = high[width_ - 2 - i];
  }
}

uint32_t Synthesis::short_block() const {
  uint32_t block = coarser_ ? coarser_->short_block() : FrameIndex::kAbsent;
  for (const BandReader& reader : readers_) block = std::min(block, reader.short_block());
  return block;
}

}  // namespace kiln::pyrowave
