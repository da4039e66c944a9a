#pragma once

#include "prores/cpu/sample_rows.hpp"

namespace kiln::prores {

// Which sides of a slice have good samples beside them.
struct Surroundings {
  bool above;
  bool below;
  bool left;
  bool right;
};

// Fills a slice from the samples around it, each weighted by its nearness, or else with `fallback`.
void Conceal(SliceSamples slice, int width, int height, Surroundings good, int fallback);

}  // namespace kiln::prores
