#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "base/function_ref.hpp"

namespace kiln {

// Threads that sleep until a caller asks for help. Several callers may ask at once.
class ThreadPool {
 public:
  explicit ThreadPool(int helpers);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // Runs work(0) here, and work(1) to work(workers - 1) on the helpers that turn up before it
  // returns. So every call of `work` must carry on until nothing is left to start.
  void Run(int workers, FunctionRef<void(int worker)> work);

  // From 1 on a pool's helper, and 0 on any other thread.
  static int ThreadNumber();

  // While one of these lives, idle helpers spin instead of sleeping. It spans the steps of one
  // frame, which are often shorter than waking a thread.
  class StayAwake {
   public:
    // Also starts waking this many, for work that is about to come.
    StayAwake(ThreadPool& pool, int helpers) : pool_(pool) {
      ++pool_.awake_requests_;
      pool_.Rouse(helpers);
    }
    ~StayAwake() { --pool_.awake_requests_; }
    StayAwake(const StayAwake&) = delete;
    StayAwake& operator=(const StayAwake&) = delete;

   private:
    ThreadPool& pool_;
  };

 private:
  struct Job;

  void Rouse(int helpers);
  void Help();
  void Withdraw(Job& job);
  void Stop();

  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::condition_variable helper_left_;
  std::atomic<Job*> open_jobs_ = nullptr;  // Changed only under the mutex.
  std::atomic<int> awake_requests_ = 0;
  int to_rouse_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace kiln
