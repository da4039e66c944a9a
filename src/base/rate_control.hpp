#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/cpu.hpp"
#include "base/math.hpp"

namespace kiln {

// Taking every so many of a frame's units gives a sample of at least `wanted`, spread over it.
int SampleStride(int units, int wanted);

// Fits a frame's units (blocks or slices) into a budget, given a ladder of quantisers from coarse
// to fine. It finds the two neighbouring rungs around the budget, and then moves units to the finer
// one in order while they fit. So the result depends only on the sizes, and a small change in the
// picture moves few units.
class RateControl {
 public:
  struct Job {
    int units;
    size_t budget;
    // Rung 0 must fit.
    int last_rung;
    int likely_rung;
    // Called from several threads.
    FunctionRef<size_t(int unit, int rung)> measure;
  };

  // A first search looks at about sample_units, spread over the frame.
  RateControl(Cpu& cpu, int max_units, int units_per_task, int sample_units);

  void Fit(const Job& job);

  [[nodiscard]] int RungOf(int unit) const { return rung_ + units_[unit].is_finer; }
  [[nodiscard]] size_t SizeOf(int unit) const { return units_[unit].sizes[RungOf(unit) % 2]; }

  // On all threads.
  template <class Visit>
  void ForEachUnit(int count, Visit visit, int stride = 1) {
    const int span = units_per_task_ * stride;
    cpu_.ParallelFor(DivCeil(count, span), [&](int task) {
      const int end = std::min(count, (task + 1) * span);
      for (int unit = task * span + stride / 2; unit < end; unit += stride) visit(unit);
    });
  }

 private:
  struct Unit {
    std::array<uint16_t, 2> sizes;  // At an even rung and at an odd one.
    uint8_t is_finer;
  };

  int FindRung(const Job& job, int guess, int stride);
  [[nodiscard]] size_t Total(const Job& job, int rung, int stride) const;

  Cpu& cpu_;
  int units_per_task_;
  int sample_units_;
  std::vector<Unit> units_;
  int rung_ = 0;
};

}  // namespace kiln
