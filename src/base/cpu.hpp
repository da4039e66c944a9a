#pragma once

#include "base/function_ref.hpp"
#include "base/origin.hpp"
#include "base/simd.hpp"
#include "base/thread_pool.hpp"
#include "framekiln/framekiln.h"

namespace kiln {

// What CPU work runs on: an instruction set, and the context's threads or the host's.
class Cpu {
 public:
  explicit Cpu(const kiln_context_options& options);

  [[nodiscard]] const Simd& simd() const { return simd_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] bool is_inherited() const { return origin_.is_inherited(); }

  // Returns when all tasks are done. Each thread starts on the same share of them every time, since
  // its cache holds what it made there before, and then helps the others. Tasks that run at the
  // same time have different workers, below both max_workers and threads(). A task must not throw.
  void ParallelFor(int tasks, int max_workers, FunctionRef<void(int task, int worker)> run);
  void ParallelFor(int tasks, FunctionRef<void(int task)> run);

  [[nodiscard]] ThreadPool::StayAwake StayAwake(int workers = 1) {
    return {pool_, is_inherited() ? 0 : std::min(workers, threads_) - 1};
  }

 private:
  Origin origin_;
  Simd simd_;
  int threads_;
  kiln_parallel_for host_parallel_for_;
  void* host_opaque_;
  ThreadPool pool_;
};

}  // namespace kiln
