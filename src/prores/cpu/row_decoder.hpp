#pragma once

#include <vector>

#include "prores/cpu/level_reader.hpp"
#include "prores/decode_job.hpp"

namespace kiln::prores {

// Decodes whole macroblock rows. Each thread has its own.
class RowDecoder {
 public:
  static constexpr int kRowsToConceal = 3;

  explicit RowDecoder(const Simd& simd) : reader_(simd), dct_(Dct::For(simd)) {}

  // Allocates only if it has never had to hold as much.
  void Reserve(const DecodeJob& job, int macroblock_rows);
  // Notes the faults of those rows' slices, whose samples are then undefined.
  void Decode(const DecodeJob& job, const FrameIndex::Picture& picture, Range rows);
  // Decodes a row between its neighbours, and fills in its spoiled slices from them.
  void DecodeAndConceal(const DecodeJob& job, const FrameIndex::Picture& picture, int row);

  [[nodiscard]] SampleRows& samples() { return samples_; }

 private:
  void AddSlice(const DecodeJob& job, const FrameIndex::Picture& picture, int row, int column);
  void ConcealSlice(const DecodeJob& job, const FrameIndex::Picture& picture, int row, int column);

  LevelReader reader_;
  const Dct& dct_;
  SampleRows samples_;
  std::vector<CodedString> strings_;
};

}  // namespace kiln::prores
