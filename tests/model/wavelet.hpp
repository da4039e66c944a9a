// PyroWave's transform and error measure, literally and in double precision.
#pragma once

#include <vector>

#include "model/plane.hpp"

namespace kiln::model {

struct Shape {
  int width;
  int height;
  bool is_444;
};

struct WaveletBand {
  int level;
  int component;
  int orientation;  // 0 to 3 for LL, HL, LH and HH.
  Plane coefficients;
};

// All zeros, in the order of their blocks.
std::vector<WaveletBand> EmptyBands(Shape shape);

// Samples are codes of `depth` bits.
std::vector<WaveletBand> Analyse(Shape shape, const Planes& codes, int depth);
// Clamped, and not rounded.
Planes Synthesise(Shape shape, const std::vector<WaveletBand>& bands, int depth);

double WeightedError(Shape shape, const std::vector<WaveletBand>& a,
                     const std::vector<WaveletBand>& b);

}  // namespace kiln::model
