#pragma once

#include <array>
#include <vector>

#include "base/function_ref.hpp"
#include "picture/rows.hpp"
#include "picture/scale_kernels.hpp"

namespace kiln {

// Scales one plane of numbers. It keeps a ring of the source's rows, as many as a batch of results
// is made of, and the last batch. Rows are counted within their field.
class PlaneScaler {
 public:
  struct Setup {
    int source_width;
    int result_width;
    int spare_rows;   // For the ring to hold beyond that.
    Affine to_pairs;  // Takes the source's numbers to the range of Words::kPairs.
    Affine levels;    // To apply to the results.
  };

  // The most rows of the source that a batch needs.
  static int RowsPerBatch(const ScaleKernels& kernels, const ScaleTaps& taps, int component);

  // Forgets all rows.
  void Prepare(const ScaleKernels& kernels, const ScaleTaps& taps, int component,
               const Setup& setup);
  void Forget();

  // A row of the source comes as floats, which are put in its place and then taken, or as codes.
  [[nodiscard]] float* PlaceFor(int field, int row);
  void Take(int field, int row);
  void TakeCodes(int field, int row, const PixelFormat& format, const uint8_t* codes);

  // Valid until a row of another batch of its field is asked for. Calls load(row) for each row of
  // the source that it needs and lacks.
  float* Row(int field, int row, FunctionRef<void(int row)> load);

 private:
  [[nodiscard]] int SlotOf(int field, int row) const {
    return field * ring_rows_ + row % ring_rows_;
  }
  [[nodiscard]] int16_t* PairsAt(int slot) { return reinterpret_cast<int16_t*>(ring_[slot]); }
  void FilterBatch(int field, Range rows);

  const ScaleKernels* kernels_ = nullptr;
  int component_ = 0;
  Words words_ = Words::kFloats;
  const Taps* across_ = nullptr;
  std::array<const Taps*, 2> down_{};
  Affine to_pairs_;
  Affine to_results_;
  int ring_rows_ = 0;  // For each field.
  RowBuffer ring_;
  std::vector<int> ring_holds_;
  RowBuffer floats_;  // A row on its way to becoming pairs.
  std::vector<const uint8_t*> batch_sources_;
  AlignedVector<uint32_t> columns_;
  RowBuffer results_;
  std::array<int, 2> batch_held_{};
};

}  // namespace kiln
