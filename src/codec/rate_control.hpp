#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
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
    // All units from the top of the picture down, so that threads get those that they made.
    std::span<const int> top_down;
  };

  // A first search looks at about sample_units, spread over the frame.
  RateControl(Cpu& cpu, int max_units, int units_per_task, int sample_units);

  void Fit(const Job& job);

  [[nodiscard]] int RungOf(int unit) const { return units_[unit].rung; }
  [[nodiscard]] size_t SizeOf(int unit) const { return units_[unit].sizes[RungOf(unit) % 2]; }

  // On all threads, for the job that was last fitted.
  template <class Visit>
  void ForEachUnit(Visit visit) {
    ForEach(static_cast<int>(top_down_.size()), [&](int i) { visit(top_down_[i]); });
  }

 private:
  struct Unit {
    int16_t rung = 0;
    // An even rung and an odd one that were measured, and the size at each.
    std::array<int16_t, 2> measured{-1, -1};
    std::array<uint16_t, 2> sizes{};
  };

  template <class Visit>
  void ForEach(int count, Visit visit) {
    cpu_.ParallelFor(DivCeil(count, units_per_task_), [&](int task) {
      const int end = std::min(count, (task + 1) * units_per_task_);
      for (int i = task * units_per_task_; i < end; ++i) visit(i);
    });
  }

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
  std::span<const int> top_down_;
  int steps_ = 0;
  size_t total_ = 0;
};

}  // namespace kiln
