// The quantisers that rate control chooses from, coarsest first.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "prores/syntax/headers.hpp"

namespace kiln::prores {

// How one component's coefficients become levels. All are in the units of DctPlan::Forward.
struct Quantiser {
  int step;
  // Smaller magnitudes become 0. Others have `rounding` added, and are divided by the step.
  uint16_t threshold;
  uint16_t rounding;
  // The scan positions that are sent. With none, even the DC values are 0.
  int kept_positions;
  // By scan position: the largest magnitude that stays in the transform's range.
  std::array<int16_t, 64> max_levels;
  std::array<int16_t, 64> safe_levels;  // The least of those up to each position.
  // By scan position: the bits that a unit of squared error is worth to the trellis.
  std::array<float, 64> error_costs;
};

struct Rung {
  int quant_index;
  std::array<Quantiser, 2> quantisers;

  [[nodiscard]] const Quantiser& For(int component) const {
    return quantisers[std::min(component, 1)];
  }
};

class Ladder {
 public:
  // Allocates only the first time.
  void Build(const FrameHeader& header);

  // Rung 0 is a grey picture.
  [[nodiscard]] const Rung& operator[](int rung) const { return rungs_[rung]; }
  // The nearest to rung + offset that keeps the same scan positions.
  [[nodiscard]] const Rung& Near(int rung, int offset) const;
  [[nodiscard]] int last_rung() const { return static_cast<int>(rungs_.size()) - 1; }
  // Where to start looking.
  [[nodiscard]] int likely_rung() const { return last_rung() - 20; }

 private:
  std::vector<Rung> rungs_;
};

}  // namespace kiln::prores
