// The geometry of cropping and scaling, which the CPU's and the GPU's filters share.
//
// Every component is filtered once, from the sites of its own samples straight to those that the
// result needs. Positions are exact fractions, so they do not drift across a wide picture.
#pragma once

#include <cstdint>

#include "picture/color.hpp"

namespace kiln {

// One component along a row or down a field. Result j lies at sample (start + j * step) / unit.
struct Axis {
  // Whether each result is one of the samples.
  [[nodiscard]] bool is_copy() const { return step == unit && start % unit == 0; }
  bool operator==(const Axis&) const = default;

  int64_t start;
  int64_t step;
  int64_t unit;
  Range samples;  // Those that the crop touches. The first and the last repeat outwards.
  int count;      // Of the results.
};

struct ScaledSource {
  // Of a picture that has a crop.
  static ScaledSource Of(const PictureView& picture, int field_count, bool keeps_alpha) {
    return {picture.size(), *picture.crop, field_count, keeps_alpha && picture.format.has_alpha()};
  }

  Size size;  // Before any reduction.
  kiln_rectangle crop;
  int field_count = 1;
  bool has_alpha = false;  // That the result is to keep.
  // A decoder has already averaged squares of this many samples each way, within each field.
  int reduction = 1;
};

// Fails unless the crop lies inside a picture of this size, and is not empty.
void CheckCrop(const kiln_rectangle& crop, Size size);

constexpr Size SizeOf(const kiln_rectangle& crop) {
  return {static_cast<int>(crop.width), static_cast<int>(crop.height)};
}

constexpr bool ShrinksOver(int ratio, Size crop, Size target) {
  return crop.width > ratio * target.width || crop.height > ratio * target.height;
}

class Scaling {
 public:
  // `conversion` takes the source's samples to the target's, as if they were of one size.
  Scaling(const ScaledSource& source, Size target, const Conversion& conversion);

  [[nodiscard]] Axis Across(int component) const;
  [[nodiscard]] Axis Down(int component, int field) const;

  [[nodiscard]] const ScaledSource& source() const { return source_; }
  [[nodiscard]] Size target() const { return target_; }
  [[nodiscard]] kiln_chroma source_chroma() const { return source_chroma_; }
  // What is left to do to the filtered rows. They have the target's subsampling and siting, or are
  // 4:4:4 if their components are yet to be mixed.
  [[nodiscard]] const Conversion& conversion() const { return conversion_; }
  // Cropping alone mixes no pixels, and so needs no weights.
  [[nodiscard]] bool weighs_by_alpha() const {
    return source_.has_alpha && SizeOf(source_.crop) != target_;
  }

 private:
  ScaledSource source_;
  Size target_;
  kiln_chroma source_chroma_;
  kiln_siting source_siting_;
  Conversion conversion_;
};

}  // namespace kiln
