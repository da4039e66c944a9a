#include "picture/scaling.hpp"

#include "base/error.hpp"

namespace kiln {
namespace {

// Evenly spaced samples, in half pixels from the picture's edge.
struct Sites {
  // For samples that each cover 2^shift pixels. Those sited left lie on the first of them.
  static Sites Of(int shift, bool is_left = false) {
    return {is_left ? 1 : 1 << shift, 2 << shift};
  }
  // The fields of a frame take turns at the rows of each plane, as they do in MPEG-2.
  [[nodiscard]] Sites Field(int field, int count) const {
    return {first + field * spacing, count * spacing};
  }
  [[nodiscard]] Sites Averaged(int count) const {
    return {first + (count - 1) * spacing / 2, count * spacing};
  }

  int64_t first;
  int64_t spacing;
};

// Stretches `length` pixels from `offset` over `extent` pixels.
Axis AxisOf(Sites from, int64_t offset, int64_t length, Sites to, int extent) {
  return {.start = (2 * offset - from.first) * extent + to.first * length,
          .step = to.spacing * length,
          .unit = from.spacing * extent,
          .samples = {static_cast<int>(2 * offset / from.spacing),
                      static_cast<int>(DivCeil(2 * (offset + length), from.spacing))}};
}

}  // namespace

void CheckCrop(const kiln_rectangle& crop, Size size) {
  RequireArgument(crop.width > 0 && crop.height > 0, "a crop of ", crop.width, "x", crop.height,
                  " is empty");
  RequireArgument(
      int64_t{crop.x} + crop.width <= size.width && int64_t{crop.y} + crop.height <= size.height,
      "the crop ", crop.width, "x", crop.height, "+", crop.x, "+", crop.y,
      " does not lie inside a picture of ", size.width, "x", size.height);
}

Scaling::Scaling(const ScaledSource& source, Size target, const Conversion& conversion)
    : source_(source),
      target_(target),
      source_chroma_(conversion.from_chroma),
      source_siting_(conversion.from_siting),
      conversion_(conversion) {
  // With fewer rows, a field would have no chroma of its own.
  if (source.size.height <= 1 << ShiftY(source_chroma_)) source_.field_count = 1;
  conversion_.from_chroma = conversion.mixes ? KILN_CHROMA_444 : conversion.to_chroma;
  conversion_.from_siting = conversion.to_siting;
}

Axis Scaling::Across(int component) const {
  const int shift = ShiftX(conversion_.from_chroma, component);
  const Sites from =
      Sites::Of(ShiftX(source_chroma_, component), source_siting_ == KILN_SITING_LEFT);
  Axis axis = AxisOf(from.Averaged(source_.reduction), source_.crop.x, source_.crop.width,
                     Sites::Of(shift, conversion_.to_siting == KILN_SITING_LEFT), target_.width);
  axis.count = Subsampled(target_.width, shift);
  return axis;
}

Axis Scaling::Down(int component, int field) const {
  const int fields = source_.field_count;
  const int source_shift = ShiftY(source_chroma_, component);
  const int shift = ShiftY(conversion_.from_chroma, component);
  Axis axis = AxisOf(Sites::Of(source_shift).Field(field, fields).Averaged(source_.reduction),
                     source_.crop.y, source_.crop.height, Sites::Of(shift).Field(field, fields),
                     target_.height);
  axis.count = DivCeil(Subsampled(target_.height, shift), fields);
  // Of an odd number of rows, the second field has one fewer.
  const int rows = DivCeil(Subsampled(source_.size.height, source_shift) - field, fields);
  axis.samples.end = std::min(axis.samples.end, DivCeil(rows, source_.reduction));
  axis.samples.begin = std::min(axis.samples.begin, axis.samples.end - 1);
  return axis;
}

}  // namespace kiln
