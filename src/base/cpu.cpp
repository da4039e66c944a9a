#include "base/cpu.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#ifdef __linux__
#include <sched.h>
#endif

#include "base/aligned_vector.hpp"
#include "base/error.hpp"
#include "base/math.hpp"

namespace kiln {
namespace {

constexpr uint32_t kMaxThreads = 1024;
constexpr int kMaxShares = 32;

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
  const int workers = std::min({tasks, max_workers, threads_});
  const int share_count = std::clamp(workers, 1, kMaxShares);
  struct alignas(kCacheLine) Counter {
    std::atomic<int> taken = 0;
  };
  std::array<Counter, kMaxShares> counters;
  auto work = [&](int worker) {
    const int own = host_parallel_for_ != nullptr ? worker : ThreadPool::ThreadNumber();
    for (int i = 0; i < share_count; ++i) {
      const int index = (own + i) % share_count;
      const Range share = Share(tasks, index, share_count);
      std::atomic<int>& taken = counters[index].taken;
      while (taken.load(std::memory_order_relaxed) < share.size()) {
        if (const int task = share.begin + taken++; task < share.end) run(task, worker);
      }
    }
  };

  if (workers <= 1 || is_inherited()) {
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
