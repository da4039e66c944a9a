#include "model/color.hpp"

#include <cmath>

namespace kiln::model {
namespace {

using Pixel = std::array<double, 3>;

struct Weights {
  double red;
  double blue;
};

Weights WeightsOf(uint32_t matrix) {
  if (matrix == KILN_MATRIX_BT601) return {0.299, 0.114};
  return matrix == KILN_MATRIX_BT2020 ? Weights{0.2627, 0.0593} : Weights{0.2126, 0.0722};
}

// code = zero + span * nominal
std::array<double, 2> ZeroAndSpan(const Coding& coding, int component) {
  const double top = std::ldexp(1, coding.depth) - 1;
  const double step = std::ldexp(1, coding.depth - 8);
  if (coding.is_rgb) return {0, top};
  const bool is_full = coding.color.range == KILN_RANGE_FULL;
  if (component == 0) return {is_full ? 0 : 16 * step, is_full ? top : 219 * step};
  return {128 * step, is_full ? top : 224 * step};
}

Pixel ToRgb(const Pixel& ycbcr, Weights k) {
  const double red = ycbcr[0] + 2 * (1 - k.red) * ycbcr[2];
  const double blue = ycbcr[0] + 2 * (1 - k.blue) * ycbcr[1];
  return {red, (ycbcr[0] - k.red * red - k.blue * blue) / (1 - k.red - k.blue), blue};
}

Pixel ToYcbcr(const Pixel& rgb, Weights k) {
  const double luma = k.red * rgb[0] + (1 - k.red - k.blue) * rgb[1] + k.blue * rgb[2];
  return {luma, (rgb[2] - luma) / (2 * (1 - k.blue)), (rgb[0] - luma) / (2 * (1 - k.red))};
}

double Bilinear(const Plane& plane, double x, double y) {
  const auto left = static_cast<int>(std::floor(x));
  const auto top = static_cast<int>(std::floor(y));
  const auto across = [&](int row) {
    return std::lerp(plane.Nearest(left, row), plane.Nearest(left + 1, row), x - left);
  };
  return std::lerp(across(top), across(top + 1), y - top);
}

// How far right of an even pixel its chroma lies.
double SiteOf(const Coding& coding) { return coding.color.siting == KILN_SITING_LEFT ? 0 : 0.5; }

// To more chroma, or to as much at other sites.
Plane Enlarge(const Plane& plane, const Coding& from, const Coding& to, int width, int height) {
  const bool halves_x = to.chroma != KILN_CHROMA_444;
  const bool halves_y = to.chroma == KILN_CHROMA_420;
  return MakePlane(
      halves_x ? (width + 1) / 2 : width, halves_y ? (height + 1) / 2 : height, [&](int x, int y) {
        const double column = halves_x ? 2 * x + SiteOf(to) : x;
        const double row = halves_y ? 2 * y + 0.5 : y;
        return Bilinear(plane,
                        from.chroma != KILN_CHROMA_444 ? (column - SiteOf(from)) / 2 : column,
                        from.chroma == KILN_CHROMA_420 ? (row - 0.5) / 2 : row);
      });
}

Plane Reduce(Plane plane, kiln_chroma from, const Coding& to) {
  if (from != KILN_CHROMA_420 && to.chroma == KILN_CHROMA_420) {
    plane = MakePlane(plane.width, (plane.height + 1) / 2,
                      [&](int x, int y) { return Bilinear(plane, x, 2 * y + 0.5); });
  }
  if (from != KILN_CHROMA_444 || to.chroma == KILN_CHROMA_444) return plane;
  return MakePlane((plane.width + 1) / 2, plane.height, [&](int x, int y) {
    const double site = 2 * x + SiteOf(to);
    return (Bilinear(plane, site - 0.5, y) + Bilinear(plane, site + 0.5, y)) / 2;
  });
}

void Mix(Planes& planes, const Coding& from, const Coding& to) {
  for (size_t i = 0; i < planes[0].values.size(); ++i) {
    Pixel pixel{planes[0].values[i], planes[1].values[i], planes[2].values[i]};
    if (!from.is_rgb) pixel = ToRgb(pixel, WeightsOf(from.color.matrix));
    if (!to.is_rgb) pixel = ToYcbcr(pixel, WeightsOf(to.color.matrix));
    for (int c = 0; c < 3; ++c) planes[c].values[i] = pixel[c];
  }
}

}  // namespace

Planes Convert(const Planes& codes, const Coding& from, const Coding& to) {
  const bool mixes =
      from.is_rgb != to.is_rgb || (!to.is_rgb && from.color.matrix != to.color.matrix);
  Coding widest = to;
  widest.chroma = mixes ? KILN_CHROMA_444 : std::max(from.chroma, to.chroma);

  Planes planes = codes;
  for (int c = 0; c < 3; ++c) {
    const auto [zero, span] = ZeroAndSpan(from, c);
    for (double& value : planes[c].values) value = (value - zero) / span;
    if (c > 0) planes[c] = Enlarge(planes[c], from, widest, codes[0].width, codes[0].height);
  }
  if (mixes) Mix(planes, from, to);
  for (int c = 0; c < 3; ++c) {
    if (c > 0) planes[c] = Reduce(planes[c], widest.chroma, to);
    const auto [zero, span] = ZeroAndSpan(to, c);
    for (double& value : planes[c].values) value = zero + span * value;
  }
  return planes;
}

}  // namespace kiln::model
