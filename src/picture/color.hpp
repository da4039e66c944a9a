#pragma once

#include <array>

#include "framekiln/framekiln.h"
#include "picture/picture_view.hpp"

namespace kiln {

constexpr bool IsKnown(uint32_t h273_code) { return h273_code != 0 && h273_code != 2; }

constexpr bool operator==(const kiln_color& a, const kiln_color& b) {
  return a.primaries == b.primaries && a.transfer == b.transfer && a.matrix == b.matrix &&
         a.range == b.range && a.siting == b.siting;
}

// Each member of `preferred` that is known, and otherwise that of `fallback`.
kiln_color Merge(const kiln_color& preferred, const kiln_color& fallback);

// What a picture says of its colour, less the matrix and range of RGB, which bind no Y'CbCr.
kiln_color YcbcrColorOf(const PictureView& picture);

// The part of a stream's colour that holds whatever its frames state.
kiln_color OverridesOf(const kiln_stream_info& stream);

// The matrix, range and siting to give samples that are made without being told.
kiln_color UsualColor(const kiln_color& color);

// The matrix to read Y'CbCr by: the stated one, unless that is unknown or a reserved number.
uint32_t MatrixOf(const kiln_color& color, uint32_t width, uint32_t height);

void CheckColor(const kiln_color& color);
// Nothing converts primaries or curves, so this refuses two that would look different.
void CheckSameLight(const kiln_color& from, const kiln_color& to);

// These all pass for BT.709's.
bool HasStandardPrimaries(const kiln_color& color);
bool HasStandardCurve(const kiln_color& color);

struct Affine {
  float scale = 1;
  float offset = 0;

  bool operator==(const Affine&) const = default;
};

// What the numbers in a set of rows mean.
struct SampleSpace {
  // The codes of a picture. What it does not say of its colour is taken from `assumed`, except
  // that 4:2:2 is sited left by custom.
  static SampleSpace Of(const PictureView& picture, const kiln_color& assumed);

  bool is_rgb = false;
  kiln_chroma chroma = KILN_CHROMA_444;
  kiln_color color{};
  int depth = 8;
  // A number n in a row stands for the code n * codes_per_unit + code_at_zero.
  double codes_per_unit = 1;
  double code_at_zero = 0;
  bool is_grey = false;
};

// How to take rows from one sample space to another.
struct Conversion {
  Conversion(const SampleSpace& from, const SampleSpace& to);

  // Whether each sample stays where it is and depends on no other, so that `levels` is all.
  [[nodiscard]] bool KeepsSites() const {
    return !mixes && from_chroma == to_chroma &&
           (to_chroma == KILN_CHROMA_444 || from_siting == to_siting);
  }

  kiln_chroma from_chroma;
  kiln_chroma to_chroma;
  kiln_siting from_siting;
  kiln_siting to_siting;
  // Whether a component depends on the others. Only the first is made for grey. If so, `matrix` is
  // the whole conversion: its rows are three factors and an offset. If not, `levels` is.
  bool mixes;
  std::array<std::array<float, 4>, kColorComponents> matrix{};
  std::array<Affine, kMaxComponents> levels{};
};

}  // namespace kiln
