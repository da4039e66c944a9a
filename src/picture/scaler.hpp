// Crops and scales rows on their way between a picture and a codec.
//
// It asks for the source's rows as it needs them, and keeps only the few under its filter. So the
// source is read once, and no picture of its size is ever held.
#pragma once

#include <array>
#include <optional>

#include "picture/plane_scaler.hpp"

namespace kiln {

// Where a scaler gets the source's rows.
class RowFiller {
 public:
  // The components that are filled together with this one. They have the same rows.
  [[nodiscard]] virtual Range GroupOf(int component) const = 0;
  // y counts the group's own rows in the frame. For one group and field it only ever grows between
  // two frames, if the scaler's own rows are asked for in order and each group is one component.
  virtual void Fill(Range group, int y, const RowSet& to) = 0;
  // A faster way, if ScaleKernels::pair_codes can read the group: a picture that holds that row of
  // them as its row 0.
  virtual std::optional<PictureView> PlanesAt(Range /*group*/, int /*y*/) { return std::nullopt; }

 protected:
  ~RowFiller() = default;
};

// One thread's rows of a scaled picture. Only the last row of each component stays valid, which is
// all that Scaling::conversion needs.
class Scaler final : public RowSource {
 public:
  // Rows will be at least min_width long.
  explicit Scaler(const Simd& simd, int min_width = 0)
      : kernels_(ScaleKernels::For(simd)), min_width_(min_width) {}

  // The filler's rows.
  struct Source {
    int width;
    // Their numbers lie from `lowest` to `lowest + span`. For codes, that is 2^depth.
    float lowest;
    float span;
    float opaque = 0;  // Their highest alpha.
  };

  // Once a frame, before any thread starts, since it may allocate. Results are mapped by `levels`,
  // unless they have alpha.
  void Prepare(const ScaleTaps& taps, const RowFiller& filler, const Source& source,
               const std::array<Affine, kMaxComponents>& levels = {});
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
  RowBuffer unweighed_;  // For each colour component.
};

}  // namespace kiln
