#include "model/wavelet.hpp"

#include <cmath>
#include <ranges>

namespace kiln::model {
namespace {

constexpr double kSteps[] = {-1.586134342059924, -0.052980118572961, 0.882911075530934,
                             0.443506852043971};
constexpr double kGain = 1.230174104914001;

using Line = std::vector<double>;

int Padded(int size) { return std::max((size + 31) / 32 * 32, 128); }
int FinestLevel(Shape shape, int component) { return component > 0 && !shape.is_444 ? 1 : 0; }

// Steps 0 and 2 change the odd samples, and the others the even ones.
void Lift(Line& line, int step, double sign) {
  const size_t last = line.size() - 1;
  for (size_t i = step % 2 == 0 ? 1 : 0; i <= last; i += 2) {
    line[i] +=
        sign * kSteps[step] * (line[i == 0 ? 1 : i - 1] + line[i == last ? last - 1 : i + 1]);
  }
}

void Scale(Line& line, double even_gain) {
  for (size_t i = 0; i < line.size(); ++i) line[i] *= i % 2 == 0 ? even_gain : 1 / even_gain;
}

void Forward(Line& line) {
  for (int step = 0; step < 4; ++step) Lift(line, step, 1);
  Scale(line, 1 / kGain);
}

void Inverse(Line& line) {
  Scale(line, kGain);
  for (int step = 3; step >= 0; --step) Lift(line, step, -1);
}

Plane FilterRowsAndTranspose(const Plane& plane, void (*filter)(Line&)) {
  Plane result(plane.height, plane.width);
  Line line(plane.width);
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < plane.width; ++x) line[x] = plane(x, y);
    filter(line);
    for (int x = 0; x < plane.width; ++x) result(y, x) = line[x];
  }
  return result;
}

Plane Filter(const Plane& plane, void (*filter)(Line&)) {
  return FilterRowsAndTranspose(FilterRowsAndTranspose(plane, filter), filter);
}

template <class Bands>
auto& Find(Bands& bands, int level, int component, int orientation) {
  return std::ranges::find_if(bands,
                              [&](const WaveletBand& band) {
                                return band.level == level && band.component == component &&
                                       band.orientation == orientation;
                              })
      ->coefficients;
}

double WeightOf(Shape shape, const WaveletBand& band) {
  const bool across = (band.orientation & 1) != 0;
  const bool down = (band.orientation & 2) != 0;
  const double cycles =
      std::hypot(across ? 0.75 : 0.25, down ? 0.75 : 0.25) * std::ldexp(32.64, -band.level);
  const double f = 0.114 * std::max(8.0, cycles);
  double sensitivity = 2.6 * (0.0192 + f) * std::exp(-std::pow(f, 1.1));
  if (FinestLevel(shape, band.component) == 1 && band.level < 4) sensitivity *= 0.6;
  const int gain =
      8 + band.level + (across ? 0 : 1) + (down ? 0 : 1) - (band.component > 0 ? 1 : 0);
  return std::pow(std::ldexp(sensitivity, gain), 2);
}

}  // namespace

std::vector<WaveletBand> EmptyBands(Shape shape) {
  std::vector<WaveletBand> bands;
  for (int level = 4; level >= 0; --level) {
    for (int component = 0; component < 3; ++component) {
      for (int orientation = level == 4 ? 0 : 1; orientation < 4; ++orientation) {
        if (level < FinestLevel(shape, component)) continue;
        bands.push_back(
            {level, component, orientation,
             Plane(Padded(shape.width) / 2 >> level, Padded(shape.height) / 2 >> level)});
      }
    }
  }
  return bands;
}

std::vector<WaveletBand> Analyse(Shape shape, const Planes& codes, int depth) {
  std::vector<WaveletBand> bands = EmptyBands(shape);
  for (int c = 0; c < 3; ++c) {
    const int finest = FinestLevel(shape, c);
    Plane low =
        MakePlane(Padded(shape.width) >> finest, Padded(shape.height) >> finest,
                  [&](int x, int y) { return codes[c].Nearest(x, y) / ((1 << depth) - 1) - 0.5; });
    for (int level = finest; level < 5; ++level) {
      const Plane mixed = Filter(low, Forward);
      const auto band = [&](int orientation) {
        return MakePlane(mixed.width / 2, mixed.height / 2, [&](int x, int y) {
          return mixed(2 * x + orientation % 2, 2 * y + orientation / 2);
        });
      };
      for (int orientation = 1; orientation < 4; ++orientation)
        Find(bands, level, c, orientation) = band(orientation);
      low = band(0);
    }
    Find(bands, 4, c, 0) = low;
  }
  return bands;
}

Planes Synthesise(Shape shape, const std::vector<WaveletBand>& bands, int depth) {
  Planes codes;
  for (int c = 0; c < 3; ++c) {
    const int finest = FinestLevel(shape, c);
    Plane low = Find(bands, 4, c, 0);
    for (int level = 4; level >= finest; --level) {
      const std::array<const Plane*, 4> parts{&low, &Find(bands, level, c, 1),
                                              &Find(bands, level, c, 2), &Find(bands, level, c, 3)};
      low =
          Filter(MakePlane(2 * low.width, 2 * low.height,
                           [&](int x, int y) { return (*parts[x % 2 + y % 2 * 2])(x / 2, y / 2); }),
                 Inverse);
    }
    codes[c] = MakePlane(shape.width >> finest, shape.height >> finest, [&](int x, int y) {
      return std::clamp(low(x, y) + 0.5, 0.0, 1.0) * ((1 << depth) - 1);
    });
  }
  return codes;
}

double WeightedError(Shape shape, const std::vector<WaveletBand>& a,
                     const std::vector<WaveletBand>& b) {
  double error = 0;
  for (size_t band = 0; band < a.size(); ++band) {
    const double weight = WeightOf(shape, a[band]);
    for (size_t i = 0; i < a[band].coefficients.values.size(); ++i) {
      error +=
          weight * std::pow(a[band].coefficients.values[i] - b[band].coefficients.values[i], 2);
    }
  }
  return error;
}

}  // namespace kiln::model
