#include "base/cpu.hpp"

#include <algorithm>
#include <atomic>

#ifdef __linux__
#include <sched.h>
#endif

#include "base/error.hpp"

namespace kiln {
namespace {

constexpr uint32_t kMaxThreads = 1024;

int UsableCores() {
#ifdef __linux__
  // Containers and taskset allow fewer cores than the machine has.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

int ThreadCount(uint32_t requested) {
  if (requested > kMaxThreads) {
    Fail(KILN_ERROR_OVER_LIMIT, requested, " threads is over the limit of ", kMaxThreads);
  }
  return requested != 0 ? static_cast<int>(requested) : UsableCores();
}

}  // namespace

Cpu::Cpu(const kiln_context_options& options)
    : simd_(options.instruction_set),
      threads_(ThreadCount(options.threads)),
      host_parallel_for_(options.parallel_for),
      host_opaque_(options.opaque),
      pool_(host_parallel_for_ != nullptr ? 0 : threads_ - 1) {}

void Cpu::ParallelFor(int tasks, int max_workers, FunctionRef<void(int, int)> run) {
  std::atomic<int> next = 0;
  auto work = [&](int worker) {
    for (int task = next++; task < tasks; task = next++) run(task, worker);
  };

  const int workers = std::min({tasks, max_workers, threads_});
  if (workers <= 1) {
    work(0);
  } else if (host_parallel_for_ != nullptr) {
    const auto call = [](void* data, uint32_t worker) {
      (*static_cast<decltype(work)*>(data))(static_cast<int>(worker));
    };
    host_parallel_for_(host_opaque_, static_cast<uint32_t>(workers), call, &work);
  } else {
    pool_.Run(workers, work);
  }
}

void Cpu::ParallelFor(int tasks, FunctionRef<void(int)> run) {
  ParallelFor(tasks, threads_, [&](int task, int /*worker*/) { run(task); });
}

}  // namespace kiln
