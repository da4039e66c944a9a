#pragma once

#include <cstdint>
#include <optional>

#include "support/timing.hpp"

namespace kiln::cli {

// A bar on standard error, if that is a terminal. It is wiped at the end.
class Progress {
 public:
  explicit Progress(bool is_wanted);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // `share` is how much of the job is done, where that is known.
  void Show(int64_t frames, std::optional<double> share);

 private:
  bool is_shown_;
  Stopwatch stopwatch_;
  double next_drawing_ = 0;
};

}  // namespace kiln::cli
