#include "base/thread_pool.hpp"

#include <algorithm>
#include <chrono>

#include <hwy/cache_control.h>

namespace kiln {
namespace {

thread_local int thread_number = 0;

// Gives up after about the time that several sleeps and wakes would have cost.
void SpinBrieflyWhile(FunctionRef<bool()> waiting) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
  while (waiting() && std::chrono::steady_clock::now() < deadline) hwy::Pause();
}

}  // namespace

struct ThreadPool::Job {
  FunctionRef<void(int)> work;
  int workers;
  int next_worker = 1;
  std::atomic<int> helpers_inside = 0;
  Job* next = nullptr;
};

ThreadPool::ThreadPool(int helpers) {
  try {
    for (int i = 0; i < helpers; ++i)
      threads_.emplace_back([this, i] {
        thread_number = i + 1;
        Help();
      });
  } catch (...) {
    Stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { Stop(); }

int ThreadPool::ThreadNumber() { return thread_number; }

void ThreadPool::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  job_posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::Run(int workers, FunctionRef<void(int)> work) {
  Job job{.work = work, .workers = workers};
  std::unique_lock lock(mutex_);
  job.next = open_jobs_.exchange(&job);
  lock.unlock();
  job_posted_.notify_one();

  work(0);

  lock.lock();
  Withdraw(job);
  lock.unlock();
  SpinBrieflyWhile([&] { return job.helpers_inside > 0; });
  lock.lock();
  helper_left_.wait(lock, [&] { return job.helpers_inside == 0; });
}

void ThreadPool::Withdraw(Job& job) {
  if (open_jobs_ == &job) open_jobs_ = job.next;
  for (Job* open = open_jobs_; open != nullptr; open = open->next) {
    if (open->next == &job) open->next = job.next;
  }
}

void ThreadPool::Rouse(int helpers) {
  if (helpers == 0) return;
  {
    const std::lock_guard lock(mutex_);
    to_rouse_ = helpers;
  }
  job_posted_.notify_one();
}

void ThreadPool::Help() {
  for (;;) {
    SpinBrieflyWhile([&] { return awake_requests_ > 0 && open_jobs_ == nullptr; });
    std::unique_lock lock(mutex_);
    job_posted_.wait(lock, [&] { return stopping_ || open_jobs_ != nullptr || to_rouse_ > 0; });
    if (stopping_) return;
    to_rouse_ = std::max(to_rouse_ - 1, 0);
    if (open_jobs_ == nullptr) {
      const int more = std::min(to_rouse_, 2);
      lock.unlock();
      for (int i = 0; i < more; ++i) job_posted_.notify_one();
      continue;
    }

    Job& job = *open_jobs_;
    const int worker = job.next_worker++;
    if (job.next_worker == job.workers) Withdraw(job);
    ++job.helpers_inside;
    lock.unlock();
    // Each helper wakes two more, so that the caller pays for one wake-up only.
    for (int i = 0; i < 2 && open_jobs_ != nullptr; ++i) job_posted_.notify_one();

    job.work(worker);

    lock.lock();
    if (--job.helpers_inside == 0) helper_left_.notify_all();
  }
}

}  // namespace kiln
