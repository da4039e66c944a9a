#pragma once

#include <array>

#include "picture/picture_load.hpp"
#include "prores/cpu/dct.hpp"
#include "prores/settings.hpp"

namespace kiln::prores {

// How samples get from a picture to the transform.
struct InputPlan {
  void Open(const Settings& settings, const FrameHeader& header, const PictureView& picture);

  PictureLoad load;
  bool is_direct = false;  // Whether the picture's colour samples are the transform's.
  std::array<DctPlan, kColorComponents> dct;
};

// Loads one macroblock row of a picture, and transforms its slices. Each thread has its own.
class RowTransformer {
 public:
  RowTransformer(const Simd& simd, const FrameHeader& header);

  // Once a frame, before any thread loads.
  void Prepare(const InputPlan& plan) { rows_.Prepare(plan.load, {}); }
  // From the frame, or from the field of this parity. Edges repeat into the padding.
  void Load(const InputPlan& plan, std::optional<int> parity, int row);

  void Transform(const InputPlan& plan, int component, Range columns, int16_t* coefficients);
  // Returns the end. May overwrite kStringPadding bytes after it.
  uint8_t* CodeAlpha(Range columns, int depth, uint8_t* to);

 private:
  void Pad(int component, int width);

  const Dct& dct_;
  kiln_chroma chroma_;
  SampleRows samples_;
  LoadedRows rows_;
  PictureWriter writer_;
  int row_ = 0;
  int lines_ = 0;
};

}  // namespace kiln::prores
