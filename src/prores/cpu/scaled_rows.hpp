#pragma once

#include <optional>
#include <vector>

#include "picture/row_packing.hpp"
#include "picture/scaler.hpp"
#include "prores/cpu/row_decoder.hpp"

namespace kiln::prores {

// One thread's rows of a frame that is cropped or scaled. It decodes macroblock rows as the scaler
// reaches them, so those above and below the crop cost nothing.
class ScaledRows final : RowFiller {
 public:
  explicit ScaledRows(const Simd& simd) : unpack_(RowUnpacker(simd)), scaler_(simd) {}

  // Once a frame, before any thread starts. It will decode rows_at_once macroblock rows together,
  // or for 0, one at a time with its spoiled slices filled in.
  void Prepare(const DecodeJob& job, const ScaleTaps& taps, RowDecoder& decoder, int rows_at_once);
  // The rows of one of a frame's `count` fields.
  RowSource& Open(int parity, int count);
  void AddFaultsTo(std::span<const char*> faults) const;

 private:
  [[nodiscard]] Range GroupOf(int component) const override;
  void Fill(Range group, int y, const RowSet& to) override;
  void DecodeRow(int parity, int row);

  UnpackRow unpack_;
  Scaler scaler_;
  RowDecoder* decoder_ = nullptr;
  // Threads decode the same rows where their parts meet, so each notes faults in a job of its own.
  std::optional<DecodeJob> job_;
  std::vector<const char*> faults_;
  int rows_at_once_ = 0;
  int held_parity_ = 0;
  Range held_rows_;
};

}  // namespace kiln::prores
