#pragma once

#include <array>
#include <vector>

#include "prores/cpu/level_reader.hpp"
#include "prores/syntax/frame_index.hpp"

namespace kiln::prores {

// What all threads share while they decode a frame.
struct DecodeJob {
  const FrameIndex& frame;
  int reduction;  // The picture is this many times smaller each way: 1, 2 or 4.
  std::array<DctPlan, kColorComponents> plans;
  int alpha_depth;  // To give alpha in, or 0 to leave it out.
  // By slice: what is wrong with it, or null.
  std::span<const char*> faults;

  [[nodiscard]] int macroblock_side() const { return kMacroblockSide / reduction; }
};

// Decodes whole macroblock rows. Each thread has its own.
class RowDecoder {
 public:
  explicit RowDecoder(const Simd& simd) : reader_(simd), dct_(Dct::For(simd)) {}

  // Allocates only if it has never had to hold as much.
  void Reserve(const DecodeJob& job, int macroblock_rows, int slices);
  // Notes the faults of those rows' slices, whose samples are then undefined.
  void Decode(const DecodeJob& job, const FrameIndex::Picture& picture, Range rows);

  [[nodiscard]] SampleRows& samples() { return samples_; }

 private:
  void AddSlice(const DecodeJob& job, const FrameIndex::Picture& picture, int row, int column);

  LevelReader reader_;
  const Dct& dct_;
  SampleRows samples_;
  std::vector<CodedString> strings_;
};

}  // namespace kiln::prores
