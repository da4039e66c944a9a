#include "model/scaler.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace kiln::model {
namespace {

double Sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

// A plane's samples along one direction.
struct Grid {
  int pixels_per_sample;
  bool is_left = false;
  int fields = 1;
  int reduction = 1;

  // In pixels from the edge.
  [[nodiscard]] double PositionOf(int field, int index) const {
    double sum = 0;
    for (int i = index * reduction; i < (index + 1) * reduction; ++i)
      sum += (i * fields + field) * pixels_per_sample + (is_left ? 0.5 : pixels_per_sample / 2.0);
    return sum / reduction;
  }
  [[nodiscard]] int spacing() const { return pixels_per_sample * fields * reduction; }
};

Plane Transposed(const Plane& plane) {
  return MakePlane(plane.height, plane.width, [&](int x, int y) { return plane(y, x); });
}

// Takes `length` pixels from `offset` to `extent` pixels.
Plane ScaleRows(const Plane& plane, Grid from, int offset, int length, Grid to, int extent) {
  const double ratio = static_cast<double>(length) / extent;
  const double lobe = std::max<double>(from.spacing(), to.spacing() * ratio);
  Plane result((extent + to.pixels_per_sample - 1) / to.pixels_per_sample, plane.height);
  for (int x = 0; x < result.width; ++x) {
    const int field = x % to.fields;
    const double center = offset + to.PositionOf(field, x / to.fields) * ratio;
    const int last =
        std::min((offset + length - 1) / from.spacing(), (plane.width - 1 - field) / from.fields);
    const int first = std::min(offset / from.spacing(), last);
    double weights = 0;
    for (auto i = static_cast<int>((center - 3 * lobe) / from.spacing()) - 2;
         from.PositionOf(field, i) < center + 3 * lobe; ++i) {
      const double distance = (from.PositionOf(field, i) - center) / lobe;
      const double weight = distance > -3 ? Sinc(distance) * Sinc(distance / 3) : 0;
      weights += weight;
      for (int y = 0; y < plane.height; ++y)
        result(x, y) += weight * plane(std::clamp(i, first, last) * from.fields + field, y);
    }
    for (int y = 0; y < plane.height; ++y) result(x, y) /= weights;
  }
  return result;
}

int Across(const Coding& coding, int c) {
  return c != 0 && coding.chroma != KILN_CHROMA_444 ? 2 : 1;
}
int Down(const Coding& coding, int c) { return c != 0 && coding.chroma == KILN_CHROMA_420 ? 2 : 1; }

Plane ScalePlane(const Plane& plane, int c, const Coding& from, const Coding& to,
                 const ScaleJob& job) {
  const auto is_left = [](const Coding& coding) { return coding.color.siting == KILN_SITING_LEFT; };
  const auto [x, y, width, height] = job.crop;
  const Plane narrow =
      ScaleRows(plane, {Across(from, c), is_left(from), 1, job.reduction}, static_cast<int>(x),
                static_cast<int>(width), {Across(to, c), is_left(to)}, job.width);
  return Transposed(ScaleRows(Transposed(narrow),
                              {Down(from, c), false, job.field_count, job.reduction},
                              static_cast<int>(y), static_cast<int>(height),
                              {Down(to, c), false, job.field_count}, job.height));
}

Plane ScaleWeighted(const Plane& plane, const Plane& alpha, int c, const Coding& from,
                    const Coding& to, const ScaleJob& job) {
  const Plane weights = MakePlane(plane.width, plane.height, [&](int x, int y) {
    const int field = y % job.field_count;
    return alpha.Nearest(x * Across(from, c), (y - field) * Down(from, c) + field);
  });
  const Plane products =
      ScalePlane(MakePlane(plane.width, plane.height,
                           [&](int x, int y) { return plane(x, y) * weights(x, y); }),
                 c, from, to, job);
  const Plane sums = ScalePlane(weights, c, from, to, job);
  const Plane plain = ScalePlane(plane, c, from, to, job);
  return MakePlane(plain.width, plain.height, [&](int x, int y) {
    const double share = std::clamp(sums(x, y) * 256, 0.0, 1.0);
    return share == 0 ? plain(x, y)
                      : std::lerp(plain(x, y), products(x, y) / sums(x, y), share * share);
  });
}

}  // namespace

Scaled Scale(const Planes& codes, const std::optional<Plane>& alpha, const Coding& from,
             const Coding& to, const ScaleJob& job) {
  const bool mixes =
      from.is_rgb != to.is_rgb || (!to.is_rgb && from.color.matrix != to.color.matrix);
  Coding filtered = from;
  filtered.chroma = mixes ? KILN_CHROMA_444 : to.chroma;
  filtered.color.siting = to.color.siting;
  const bool weighs = alpha && (std::cmp_not_equal(job.crop.width, job.width) ||
                                std::cmp_not_equal(job.crop.height, job.height));
  Planes planes;
  for (int c = 0; c < 3; ++c) {
    planes[c] = weighs ? ScaleWeighted(codes[c], *alpha, c, from, filtered, job)
                       : ScalePlane(codes[c], c, from, filtered, job);
  }
  return {Convert(planes, filtered, to),
          alpha ? ScalePlane(*alpha, 0, from, filtered, job) : Plane()};
}

}  // namespace kiln::model
