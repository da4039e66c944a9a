#pragma once

#include <chrono>
#include <iterator>

#include "framekiln/framekiln.h"

namespace kiln {

// Collects the stage times of one frame.
class StageTimer {
 public:
  void Restart() {
    timings_.stage_count = 0;
    last_ = Clock::now();
  }

  void EndStage(const char* name) {
    const Clock::time_point now = Clock::now();
    Add({name, std::chrono::duration<double, std::micro>(now - last_).count(), 0});
    last_ = now;
  }

  void AddGpuStage(const char* name, double microseconds) { Add({name, microseconds, 1}); }

  [[nodiscard]] const kiln_timings& timings() const { return timings_; }

 private:
  using Clock = std::chrono::steady_clock;

  void Add(const kiln_stage_time& stage) {
    if (timings_.stage_count < std::size(timings_.stages)) {
      timings_.stages[timings_.stage_count++] = stage;
    }
  }

  kiln_timings timings_{};
  Clock::time_point last_;
};

}  // namespace kiln
