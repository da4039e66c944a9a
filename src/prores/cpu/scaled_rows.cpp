#include "prores/cpu/scaled_rows.hpp"

namespace kiln::prores {

void ScaledRows::Prepare(const DecodeJob& job, const ScaleTaps& taps, RowDecoder& decoder,
                         int rows_at_once) {
  faults_.assign(job.faults.size(), nullptr);
  job_.emplace(job).faults = faults_;
  decoder_ = &decoder;
  rows_at_once_ = rows_at_once;
  held_rows_ = {};
  decoder.Reserve(job, rows_at_once != 0 ? rows_at_once : RowDecoder::kRowsToConceal);
  scaler_.Prepare(taps, *this, job.decoded_size().width, MaxCode(16));
}

RowSource& ScaledRows::Open(int parity, int count) {
  scaler_.Open(*this, parity, count);
  return scaler_;
}

void ScaledRows::AddFaultsTo(std::span<const char*> faults) const {
  for (size_t slice = 0; slice < faults.size(); ++slice) {
    if (faults_[slice] != nullptr) faults[slice] = faults_[slice];
  }
}

Range ScaledRows::GroupOf(int /*component*/) const {
  return {0, job_->alpha_depth != 0 ? kMaxComponents : kColorComponents};
}

void ScaledRows::Fill(Range group, int y, const RowSet& to) {
  const int count = job_->frame.header().picture_count();
  const int line = y / count;
  const int row = line / job_->macroblock_side();
  if (y % count != held_parity_ || !held_rows_.Contains(row)) DecodeRow(y % count, row);

  static constexpr std::array<Affine, kMaxComponents> kAsTheyAre{};
  const PictureView decoded = decoder_->samples().View(line + 1, 16);
  for (int c = group.begin; c < group.end; ++c)
    unpack_({decoded.format, c, decoded.width, kAsTheyAre}, decoded.Row(c, line), to);
}

void ScaledRows::DecodeRow(int parity, int row) {
  const FrameIndex::Picture& picture =
      job_->frame.pictures()[job_->frame.header().ParityOf(0) == parity ? 0 : 1];
  held_parity_ = parity;
  held_rows_ = Range{row, row + std::max(rows_at_once_, 1)}.Within(picture.grid.rows());
  if (rows_at_once_ != 0) {
    decoder_->Decode(*job_, picture, held_rows_);
  } else {
    decoder_->DecodeAndConceal(*job_, picture, row);
  }
}

}  // namespace kiln::prores
