// The CDF 9/7 filter's lifting steps, along rows and down columns. Neither direction applies the
// filter's gain: the quantiser's scales carry it, by LiftingGain.
#pragma once

#include <array>
#include <cstddef>

#include "base/simd.hpp"
#include "pyrowave/constants.hpp"
#include "pyrowave/cpu/strip.hpp"

namespace kiln::pyrowave {

// What a band's coefficients are multiplied by, compared with those of the format, when no level
// from finest_level up applies its gain.
constexpr float LiftingGain(const Band& band, int finest_level) {
  float gain = band.orientation == kHH ? 1 / kGainSquared : 1;
  const int low_passes = band.level - finest_level + (band.orientation == kLL ? 1 : 0);
  for (int i = 0; i < low_passes; ++i) gain *= kGainSquared;
  return gain;
}

// Eight rows of coefficients, 32 columns wide.
template <class Float>
struct Tile {
  Float* top;
  ptrdiff_t stride = kBlockSide;
};

struct Lifting {
  // The rows that the columns of one strip depend on: 4 above its 16, and 3 below.
  static constexpr int kRowsAbove = 4;
  static constexpr int kWindowRows = kRowsAbove + 2 * kStripRows + 3;
  using Window = std::array<const float*, kWindowRows>;
  // The inverse transform of strip row r completes the 16 rows from 16 r - kLag.
  static constexpr int kLag = 3;
  static constexpr int kStateRows = 4;

  static const Lifting& For(const Simd& simd);

  // `row` has 2 * count samples, and 4 more mirrored beyond each end.
  void (*analyse_row)(const float* row, int count, float* low, float* high);
  void (*analyse_columns)(const Window& rows, int x, Tile<float> low, Strip& high);

  // Carries on from `state`, for the strip that starts at first_row of a band of `height` rows.
  void (*synthesise_columns)(Tile<const float> low, const Strip& high, int first_row, int height,
                             Tile<float> state, Tile<float> rows);
  // `low` and `high` have 2 mirrored samples beyond each end. Results are clamped to +-limit.
  void (*synthesise_row)(const float* low, const float* high, int count, float limit, float* row);
};

}  // namespace kiln::pyrowave
