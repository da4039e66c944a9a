// Shared with the benchmark program, so it needs nothing but the library.
#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "framekiln/framekiln.hpp"

namespace kiln::cli {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  [[nodiscard]] double microseconds() const { return 1e6 * seconds(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// The times that one thing took, in microseconds.
struct Series {
  std::string name;
  std::vector<double> times;

  [[nodiscard]] double Percentile(size_t percent) const {
    std::vector<double> sorted = times;
    std::ranges::sort(sorted);
    return sorted[std::min(sorted.size() * percent / 100, sorted.size() - 1)];
  }
  [[nodiscard]] double Median() const { return Percentile(50); }
};

// The times of a call and of its stages, over many frames.
struct Profile {
  Series whole;
  std::vector<Series> stages;

  void Add(double microseconds, const kiln_timings& timings) {
    whole.times.push_back(microseconds);
    stages.resize(timings.stage_count);
    for (uint32_t i = 0; i < timings.stage_count; ++i) {
      const kiln_stage_time& stage = timings.stages[i];
      stages[i].name = (stage.on_gpu != 0 ? "GPU " : "") + std::string(stage.name);
      stages[i].times.push_back(stage.microseconds);
    }
  }
};

// `backend` is where a decoder or an encoder does its work, which may be the CPU beside a GPU.
inline std::string DeviceOf(const Context& context, kiln_backend backend = KILN_BACKEND_AUTO) {
  const kiln_context_info info = context.Describe();
  if (info.gpu_name != nullptr && backend != KILN_BACKEND_CPU) return info.gpu_name;
  return std::to_string(info.threads) + (info.threads == 1 ? " thread of " : " threads of ") +
         info.instruction_set;
}

}  // namespace kiln::cli
