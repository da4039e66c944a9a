#include "picture/color.hpp"

#include "base/error.hpp"

namespace kiln {
namespace {

// Three rows of three factors and an offset.
using Transform = std::array<std::array<double, 4>, kColorComponents>;

Transform Compose(const Transform& second, const Transform& first) {
  Transform product{};
  for (int row = 0; row < kColorComponents; ++row) {
    product[row][3] = second[row][3];
    for (int column = 0; column < 4; ++column) {
      for (int k = 0; k < kColorComponents; ++k) {
        product[row][column] += second[row][k] * first[k][column];
      }
    }
  }
  return product;
}

struct LumaWeights {
  double red;
  double blue;

  [[nodiscard]] double green() const { return 1 - red - blue; }
  bool operator==(const LumaWeights&) const = default;
};

LumaWeights WeightsOf(uint32_t matrix) {
  switch (matrix) {
    case KILN_MATRIX_BT709:
      return {0.2126, 0.0722};
    case 4:  // FCC
      return {0.30, 0.11};
    case 5:  // BT.601 for 625 lines
    case KILN_MATRIX_BT601:
      return {0.299, 0.114};
    case 7:  // SMPTE 240M
      return {0.212, 0.087};
    case KILN_MATRIX_BT2020:
      return {0.2627, 0.0593};
    default:
      Fail(KILN_ERROR_UNSUPPORTED, "cannot convert colours of H.273 matrix ", matrix);
  }
}

Transform RgbToYcbcr(LumaWeights k) {
  const double cb = 0.5 / (1 - k.blue);
  const double cr = 0.5 / (1 - k.red);
  return {{{k.red, k.green(), k.blue, 0},
           {-k.red * cb, -k.green() * cb, 0.5, 0},
           {0.5, -k.green() * cr, -k.blue * cr, 0}}};
}

Transform YcbcrToRgb(LumaWeights k) {
  const double red = 2 * (1 - k.red);
  const double blue = 2 * (1 - k.blue);
  return {{{1, 0, red, 0},
           {1, -blue * k.blue / k.green(), -red * k.red / k.green(), 0},
           {1, blue, 0, 0}}};
}

// In a row's numbers: the level of black or of neutral chroma, and the nominal span (H.273, 8.3).
struct Levels {
  double zero;
  double span;
};

Levels LevelsOf(const SampleSpace& space, int component) {
  const bool is_chroma = !space.is_rgb && IsChroma(component);
  const double step = 1 << (space.depth - 8);
  Levels codes{is_chroma ? 128 * step : 0, static_cast<double>(MaxCode(space.depth))};
  if (!space.is_rgb && space.color.range != KILN_RANGE_FULL) {
    codes = is_chroma ? Levels{128 * step, 224 * step} : Levels{16 * step, 219 * step};
  }
  return {(codes.zero - space.code_at_zero) / space.codes_per_unit,
          codes.span / space.codes_per_unit};
}

bool Mixes(const SampleSpace& from, const SampleSpace& to) {
  // Y'CbCr's luma is grey already.
  if (to.is_grey) return from.is_rgb && !from.is_grey;
  if (from.is_rgb || to.is_rgb) return from.is_rgb != to.is_rgb;
  return from.color.matrix != to.color.matrix &&
         WeightsOf(from.color.matrix) != WeightsOf(to.color.matrix);
}

}  // namespace

kiln_color Merge(const kiln_color& preferred, const kiln_color& fallback) {
  return {.primaries = IsKnown(preferred.primaries) ? preferred.primaries : fallback.primaries,
          .transfer = IsKnown(preferred.transfer) ? preferred.transfer : fallback.transfer,
          .matrix = IsKnown(preferred.matrix) ? preferred.matrix : fallback.matrix,
          .range = preferred.range != KILN_RANGE_UNKNOWN ? preferred.range : fallback.range,
          .siting = preferred.siting != KILN_SITING_UNKNOWN ? preferred.siting : fallback.siting};
}

kiln_color YcbcrColorOf(const PictureView& picture) {
  const kiln_color& own = picture.color;
  return picture.format.is_rgb() ? kiln_color{own.primaries, own.transfer} : own;
}

kiln_color OverridesOf(const kiln_stream_info& stream) {
  const auto unless_found = [&]<class Code>(Code kiln_color::* member) {
    return stream.color.*member != stream.found_color.*member ? stream.color.*member : Code{};
  };
  return {unless_found(&kiln_color::primaries), unless_found(&kiln_color::transfer),
          unless_found(&kiln_color::matrix), unless_found(&kiln_color::range),
          unless_found(&kiln_color::siting)};
}

kiln_color UsualColor(const kiln_color& color) {
  return {
      .matrix = color.primaries == KILN_PRIMARIES_BT2020 ? KILN_MATRIX_BT2020 : KILN_MATRIX_BT709,
      .range = KILN_RANGE_LIMITED,
      .siting = KILN_SITING_CENTER};
}

uint32_t MatrixOf(const kiln_color& color, uint32_t width, uint32_t height) {
  constexpr uint32_t kLastDefined = 17;
  if (IsKnown(color.matrix) && color.matrix != 3 && color.matrix <= kLastDefined)
    return color.matrix;
  const bool is_standard_definition =
      width < 1280 && height <= 576 && color.primaries != KILN_PRIMARIES_BT2020;
  return is_standard_definition ? uint32_t{KILN_MATRIX_BT601} : UsualColor(color).matrix;
}

bool HasStandardPrimaries(const kiln_color& color) {
  return IsOneOf(color.primaries, {0, 1, 2, 4, 5, 6, 7, 22});
}

bool HasStandardCurve(const kiln_color& color) {
  return IsOneOf(color.transfer, {0, 1, 2, 4, 5, 6, 7, 11, 12, 13, 14, 15});
}

void CheckSameLight(const kiln_color& from, const kiln_color& to) {
  const auto check = [&](const char* name, uint32_t kiln_color::* code, auto is_standard) {
    if (IsKnown(from.*code) && IsKnown(to.*code) && from.*code != to.*code &&
        !(is_standard(from) && is_standard(to))) {
      Fail(KILN_ERROR_UNSUPPORTED, "the picture has H.273 ", name, " ", from.*code,
           ", which cannot be converted to ", to.*code, "; convert it first, or label it alike");
    }
  };
  check("primaries", &kiln_color::primaries, HasStandardPrimaries);
  check("transfer", &kiln_color::transfer, HasStandardCurve);
}

void CheckColor(const kiln_color& color) {
  RequireArgument(color.primaries < 256 && color.transfer < 256 && color.matrix < 256,
                  "a colour code is over 255");
  RequireArgument(color.range >= KILN_RANGE_UNKNOWN && color.range <= KILN_RANGE_FULL,
                  "unknown colour range ", int{color.range});
  RequireArgument(color.siting >= KILN_SITING_UNKNOWN && color.siting <= KILN_SITING_CENTER,
                  "unknown chroma siting ", int{color.siting});
}

SampleSpace SampleSpace::Of(const PictureView& picture, const kiln_color& assumed) {
  kiln_color color = picture.color;
  if (picture.format.chroma() == KILN_CHROMA_422)
    color = Merge(color, {.siting = KILN_SITING_LEFT});
  return {.is_rgb = picture.format.is_rgb(),
          .chroma = picture.format.chroma(),
          .color = Merge(color, assumed),
          .depth = picture.format.depth(),
          .is_grey = picture.format.is_grey()};
}

Conversion::Conversion(const SampleSpace& from, const SampleSpace& to)
    : from_chroma(from.chroma),
      to_chroma(to.chroma),
      from_siting(from.color.siting),
      to_siting(to.color.siting),
      mixes(Mixes(from, to)) {
  Transform to_nominal{};
  Transform from_nominal{};
  for (int c = 0; c < kColorComponents; ++c) {
    const Levels source = LevelsOf(from, c);
    const Levels target = LevelsOf(to, c);
    to_nominal[c][c] = 1 / source.span;
    to_nominal[c][3] = -source.zero / source.span;
    from_nominal[c][c] = target.span;
    from_nominal[c][3] = target.zero;
  }

  Transform whole = to_nominal;
  if (mixes && !from.is_rgb) whole = Compose(YcbcrToRgb(WeightsOf(from.color.matrix)), whole);
  if (mixes && !to.is_rgb) whole = Compose(RgbToYcbcr(WeightsOf(to.color.matrix)), whole);
  if (mixes && to.is_grey)
    whole = Compose(RgbToYcbcr(WeightsOf(UsualColor(from.color).matrix)), whole);
  whole = Compose(from_nominal, whole);

  for (int c = 0; c < kColorComponents; ++c) {
    for (int k = 0; k < 4; ++k) matrix[c][k] = static_cast<float>(whole[c][k]);
    if (!mixes) levels[c] = {matrix[c][c], matrix[c][3]};
  }
}

}  // namespace kiln
