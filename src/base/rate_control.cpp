#include "base/rate_control.hpp"

#include "base/search.hpp"

namespace kiln {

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
  const int stride = SampleStride(job.units, sample_units_);
  rung_ = FindRung(job, stride > 1 ? FindRung(job, job.likely_rung, stride) : job.likely_rung, 1);

  size_t total = Total(job, rung_, 1);
  for (int i = 0; i < job.units; ++i) {
    Unit& unit = units_[i];
    const size_t if_finer = total - unit.sizes[rung_ % 2] + unit.sizes[(rung_ + 1) % 2];
    unit.is_finer = if_finer <= job.budget ? 1 : 0;
    if (if_finer <= job.budget) total = if_finer;
  }
}

// Finds a rung that fits while the next does not, or the last but one, judging by every stride-th
// unit. Leaves their sizes at both.
int RateControl::FindRung(const Job& job, int guess, int stride) {
  std::array<int, 2> held{-1, -1};
  return SearchFrom(guess, {0, job.last_rung}, [&](int rung) {
    ForEachUnit(
        job.units,
        [&](int unit) {
          for (const int at : {rung, rung + 1}) {
            if (held[at % 2] != at)
              units_[unit].sizes[at % 2] = static_cast<uint16_t>(job.measure(unit, at));
          }
        },
        stride);
    for (const int at : {rung, rung + 1}) held[at % 2] = at;
    if (Total(job, rung, stride) > job.budget) return std::weak_ordering::greater;
    return Total(job, rung + 1, stride) <= job.budget ? std::weak_ordering::less
                                                      : std::weak_ordering::equivalent;
  });
}

size_t RateControl::Total(const Job& job, int rung, int stride) const {
  size_t total = 0;
  for (int unit = stride / 2; unit < job.units; unit += stride)
    total += units_[unit].sizes[rung % 2];
  return total * stride;
}

}  // namespace kiln
