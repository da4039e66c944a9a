// What a batch says: one progress bar for all its files, a line for each, and a summary.
#pragma once

#include <map>
#include <mutex>

#include "commands/batch_plan.hpp"
#include "commands/transcode.hpp"
#include "support/progress.hpp"

namespace kiln::cli {

// Any thread may call it.
class BatchReport {
 public:
  BatchReport(const BatchPlan& plan, bool is_quiet);

  // For each frame of a job that is running.
  void Show(const BatchJob& job, int64_t frames, std::optional<double> share);
  // One of these three ends each job.
  void Add(const BatchJob& job, const Outcome& outcome);
  void Skip(const BatchJob& job);
  void Fail(const BatchJob& job, const std::string& message);

  ExitStatus Finish();

 private:
  struct Running {
    int64_t frames = 0;
    double work_done = 0;
  };

  // Returns the job's place, such as "[3/10]".
  std::string End(const BatchJob& job, bool was_worked_on);

  std::mutex mutex_;
  bool is_quiet_;
  size_t job_count_;
  std::vector<std::string> passed_over_;
  std::optional<Progress> progress_;
  Stopwatch stopwatch_;
  std::map<const BatchJob*, Running> running_;
  int64_t frames_ = 0;
  double work_ = 0;
  double work_done_ = 0;
  size_t ended_ = 0;
  size_t skipped_ = 0;
  std::vector<std::string> damaged_;
  std::vector<std::string> failed_;
};

}  // namespace kiln::cli
