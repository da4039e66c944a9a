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
// to fine. A step moves one unit up one rung, and the units take turns in order. From a sample it
// guesses how many steps fit, and then walks to the last that does. So most units are measured
// once, and a small change in the picture moves few of them.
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

  [[nodiscard]] int RungOf(int unit) const { return units_[unit].rung; }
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
    int16_t rung = 0;
    // An even rung and an odd one that were measured, and the size at each.
    std::array<int16_t, 2> measured{-1, -1};
    std::array<uint16_t, 2> sizes{};
  };

  size_t Measure(int unit, int rung);
  size_t Total(int rung, int stride);
  int Guess(int likely_rung, int stride, size_t budget);
  void Start(int steps);
  bool Walk(int most_steps);
  void MeasureSteps(Range steps, int rungs_up);
  void Move(int unit, int rung);
  bool TryStep(int unit);
  void FillUp();

  Cpu& cpu_;
  int units_per_task_;
  int sample_units_;
  std::vector<Unit> units_;
  // Of the frame in hand.
  const Job* job_ = nullptr;
  int steps_ = 0;
  size_t total_ = 0;
};

}  // namespace kiln
