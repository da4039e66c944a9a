#include "codec/rate_control.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include "base/search.hpp"

namespace kiln {
namespace {

// After the first step that does not fit, this many more are tried, and smaller ones taken.
constexpr int kFillingSteps = 64;

}  // namespace

int SampleStride(int units, int wanted) {
  // Pictures are rarely a multiple of these wide, so the sample does not fall into a few columns.
  int stride = 1;
  for (const int prime : {7, 13, 19, 31, 61, 127, 251}) {
    if (units >= prime * wanted) stride = prime;
  }
  return stride;
}

RateControl::RateControl(Cpu& cpu, int max_units, int units_per_task, int sample_units)
    : cpu_(cpu), units_per_task_(units_per_task), sample_units_(sample_units), units_(max_units) {}

void RateControl::Fit(const Job& job) {
  job_ = &job;
  top_down_ = job.top_down;
  std::ranges::fill(units_, Unit());
  const int stride = SampleStride(job.units, sample_units_);
  Start(Guess(job.likely_rung, stride, job.budget));
  // Now it is known how far off the sample is.
  const double correction = static_cast<double>(job.budget) / static_cast<double>(total_);
  if (stride > 1 && (correction < 0.98 || correction > 1.02)) {
    Start(Guess(steps_ / job.units, stride,
                static_cast<size_t>(static_cast<double>(job.budget) * std::min(correction, 4.0))));
  }
  if (!Walk(2 * job.units)) {
    // The sample missed what matters, so search by all units.
    Start(Guess(steps_ / job.units, 1, job.budget));
    Walk(INT_MAX);
  }
  FillUp();
}

size_t RateControl::Measure(int unit, int rung) {
  Unit& known = units_[unit];
  if (std::exchange(known.measured[rung % 2], static_cast<int16_t>(rung)) != rung) {
    known.sizes[rung % 2] = static_cast<uint16_t>(job_->measure(unit, rung));
  }
  return known.sizes[rung % 2];
}

// Judging by every stride-th unit.
size_t RateControl::Total(int rung, int stride) {
  ForEach(DivCeil(job_->units - stride / 2, stride),
          [&](int i) { Measure(i * stride + stride / 2, rung); });
  size_t total = 0;
  for (int unit = stride / 2; unit < job_->units; unit += stride) total += Measure(unit, rung);
  return total * stride;
}

// The steps that fit, judging by every stride-th unit.
int RateControl::Guess(int likely_rung, int stride, size_t budget) {
  const int rung = SearchFrom(likely_rung, {0, job_->last_rung}, [&](int tried) {
    if (Total(tried, stride) > budget) return std::weak_ordering::greater;
    return Total(tried + 1, stride) <= budget ? std::weak_ordering::less
                                              : std::weak_ordering::equivalent;
  });
  size_t total = Total(rung, stride);
  int unit = stride / 2;
  for (; unit < job_->units; unit += stride) {
    total += (Measure(unit, rung + 1) - Measure(unit, rung)) * stride;
    if (total > budget) break;
  }
  return rung * job_->units + std::min(unit, job_->units);
}

void RateControl::Start(int steps) {
  steps_ = steps;
  ForEachUnit([&](int unit) {
    units_[unit].rung = static_cast<int16_t>(DivCeil(steps - unit, job_->units));
    Measure(unit, RungOf(unit));
  });
  total_ = 0;
  for (int unit = 0; unit < job_->units; ++unit) total_ += SizeOf(unit);
}

// Goes back until the frame fits, or on while it does. False if that takes too many steps.
bool RateControl::Walk(int most_steps) {
  const int units = job_->units;
  const int batch = std::min(units, units_per_task_ * cpu_.threads());
  const int start = steps_;
  for (int taken = 0; total_ > job_->budget; ++taken) {
    if (taken == most_steps) return false;
    if (taken % batch == 0) MeasureSteps({steps_ - batch, steps_}, 0);
    --steps_;
    Move(steps_ % units, steps_ / units);
  }
  for (int taken = 0; steps_ >= start && steps_ < job_->last_rung * units; ++taken, ++steps_) {
    if (taken == most_steps) return false;
    if (taken % batch == 0) MeasureSteps({steps_, steps_ + batch}, 1);
    if (!TryStep(steps_ % units)) break;
  }
  return true;
}

// On all threads: each step's unit as it is before that step, or after it.
void RateControl::MeasureSteps(Range steps, int rungs_up) {
  steps = steps.Within(job_->last_rung * job_->units);
  ForEach(steps.size(), [&](int i) {
    const int step = steps.begin + i;
    Measure(step % job_->units, step / job_->units + rungs_up);
  });
}

void RateControl::Move(int unit, int rung) {
  total_ = total_ - SizeOf(unit) + Measure(unit, rung);
  units_[unit].rung = static_cast<int16_t>(rung);
}

bool RateControl::TryStep(int unit) {
  const int finer = RungOf(unit) + 1;
  const bool fits = total_ - SizeOf(unit) + Measure(unit, finer) <= job_->budget;
  if (fits) Move(unit, finer);
  return fits;
}

void RateControl::FillUp() {
  const Range steps = Range{steps_, steps_ + std::min(kFillingSteps, job_->units)}.Within(
      job_->last_rung * job_->units);
  MeasureSteps(steps, 1);
  for (int step = steps.begin; step < steps.end; ++step) TryStep(step % job_->units);
}

}  // namespace kiln
