// Crops and scales rows on their way between a picture and a codec.
//
// Each component keeps a ring of the source's rows, as many as the filter spans. A row of the
// result is the ring's weighted sum, filtered across. So the source is read once, and no picture of
// its size is ever held.
#pragma once

#include <array>
#include <vector>

#include "picture/rows.hpp"
#include "picture/scale_kernels.hpp"

namespace kiln {

// Where a scaler gets the source's rows.
class RowFiller {
 public:
  // The components that are filled together with this one. They have the same rows.
  [[nodiscard]] virtual Range GroupOf(int component) const = 0;
  // y counts the group's own rows in the frame. For one group and field it only ever grows between
  // two frames, if the scaler's own rows are asked for in order and each group is one component.
  virtual void Fill(Range group, int y, const RowSet& to) = 0;

 protected:
  ~RowFiller() = default;
};

// Filters one plane of numbers.
class PlaneScaler {
 public:
  // Forgets all rows. Its ring is to hold spare_rows more than the filter needs.
  void Prepare(const ScaleKernels& kernels, const ScaleTaps& taps, int component, int source_width,
               int result_width, int spare_rows);
  void Forget() { std::ranges::fill(held_, -1); }

  // Where to put a row of the source, before calling Take.
  [[nodiscard]] float* PlaceFor(int field, int row);
  void Take(int field, int row);

  // The source's rows that a row of the result is made of.
  [[nodiscard]] Range WindowOf(int field, int row) const;
  [[nodiscard]] bool Holds(int field, int row) const { return held_[SlotOf(field, row)] == row; }
  // It must hold the window.
  float* Filter(int field, int row);

 private:
  [[nodiscard]] int SlotOf(int field, int row) const {
    return field * ring_rows_ + row % ring_rows_;
  }

  const ScaleKernels* kernels_ = nullptr;
  const Taps* across_ = nullptr;
  std::array<const Taps*, 2> down_{};
  bool filters_across_first_ = false;
  int ring_rows_ = 0;  // For each field.
  RowBuffer ring_;
  RowBuffer between_;  // The row between the two filters, at the source's columns.
  RowBuffer result_;
  std::vector<int> held_;
  std::vector<const float*> window_;
};

// One thread's rows of a scaled picture. Only the last row of each component stays valid, which is
// all that Scaling::conversion needs.
class Scaler final : public RowSource {
 public:
  // Rows will be at least min_width long.
  explicit Scaler(const Simd& simd, int min_width = 0)
      : kernels_(ScaleKernels::For(simd)), min_width_(min_width) {}

  // Once a frame, before any thread starts, since it may allocate. The filler's rows have up to
  // source_width samples, and its alpha goes up to `opaque`.
  void Prepare(const ScaleTaps& taps, const RowFiller& filler, int source_width, float opaque);
  // Row y is to be row first + y * step of each of the frame's planes.
  void Open(RowFiller& filler, int first = 0, int step = 1);
  // For a filler that has to start again elsewhere.
  void Forget();

  float* Row(int component, int y) override;

 private:
  // After the components come each colour times its alpha, and the alpha at chroma's sites.
  static constexpr int kWeighted = kMaxComponents;
  static constexpr int kChromaAlpha = kWeighted + kColorComponents;

  [[nodiscard]] const Scaling& scaling() const { return taps_->scaling(); }
  float* Filter(int plane, int component, int y);
  void Load(int component, int field, int row);
  void LoadWeighted(int field, int y);
  void Fill(Range group, int field, int row, RowSet& rows);

  const ScaleKernels& kernels_;
  int min_width_;
  const ScaleTaps* taps_ = nullptr;
  RowFiller* filler_ = nullptr;
  float opaque_ = 0;
  int first_row_ = 0;
  int row_step_ = 1;
  std::array<PlaneScaler, kChromaAlpha + 1> planes_;
  // Several components need each of the two planes of alpha.
  std::array<int, 2> alpha_y_{};
  std::array<float*, 2> alpha_rows_{};
};

}  // namespace kiln
