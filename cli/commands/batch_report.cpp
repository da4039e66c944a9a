#include "commands/batch_report.hpp"

#include <fmt/ranges.h>

namespace kiln::cli {
namespace {

// A folder may hold thousands of images.
constexpr size_t kMostNamesPassedOver = 5;

std::string ListOf(std::vector<std::string> names, size_t most = SIZE_MAX) {
  std::ranges::sort(names);
  const size_t shown = std::min(names.size(), most);
  const std::string rest =
      shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "";
  names.resize(shown);
  return Printable(fmt::format("{}{}", fmt::join(names, ", "), rest));
}

}  // namespace

BatchReport::BatchReport(const BatchPlan& plan, bool is_quiet)
    : is_quiet_(is_quiet),
      job_count_(plan.jobs.size()),
      passed_over_(plan.passed_over),
      progress_(std::in_place, !is_quiet) {
  for (const BatchJob& job : plan.jobs) work_ += static_cast<double>(job.work());
}

void BatchReport::Show(const BatchJob& job, int64_t frames, std::optional<double> share) {
  const std::scoped_lock lock(mutex_);
  const Running now{frames, share.value_or(0) * static_cast<double>(job.work())};
  const Running before = std::exchange(running_[&job], now);
  frames_ += now.frames - before.frames;
  work_done_ += now.work_done - before.work_done;
  progress_->Show(frames_, work_done_ / work_);
}

// A job that took no time leaves the total, so that the time which is left is not underestimated.
std::string BatchReport::End(const BatchJob& job, bool was_worked_on) {
  work_done_ -= running_[&job].work_done;
  running_.erase(&job);
  const auto work = static_cast<double>(job.work());
  was_worked_on ? work_done_ += work : work_ -= work;
  return fmt::format("[{}/{}]", ++ended_, job_count_);
}

void BatchReport::Add(const BatchJob& job, const Outcome& outcome) {
  const std::scoped_lock lock(mutex_);
  const std::string place = End(job, true);
  if (outcome.status != kDone) damaged_.push_back(job.input);
  if (is_quiet_) return;
  for (const std::string& note : outcome.notes) Note("{}", Printable(note));
  Note("{} {}: {}", place, Printable(job.input), outcome.summary);
}

void BatchReport::Skip(const BatchJob& job) {
  const std::scoped_lock lock(mutex_);
  const std::string place = End(job, false);
  ++skipped_;
  if (!is_quiet_)
    Note("{} {}: skipped, since {} is there", place, Printable(job.input), Printable(job.output));
}

void BatchReport::Fail(const BatchJob& job, const std::string& message) {
  const std::scoped_lock lock(mutex_);
  failed_.push_back(job.input);
  const std::string named =
      message.starts_with(job.input + ":") ? message : job.input + ": " + message;
  Note("{} {}", End(job, false), Printable(named));
}

ExitStatus BatchReport::Finish() {
  progress_.reset();
  if (!passed_over_.empty() && (!is_quiet_ || job_count_ == 0))
    Note("left out, as folders or as not named like videos: {}",
         ListOf(passed_over_, kMostNamesPassedOver));
  if (job_count_ == 0) {
    Note("found no videos; name them, or the folder that directly holds them");
    return kFailed;
  }
  if (!damaged_.empty()) Note("encoded as far as they could be: {}", ListOf(damaged_));
  if (!failed_.empty()) Note("failed: {}", ListOf(failed_));
  if (!is_quiet_) {
    const size_t encoded = job_count_ - skipped_ - damaged_.size() - failed_.size();
    Note("{} in {:.1f} s: {} encoded, {} skipped as already done, {}{} failed",
         Count(static_cast<int64_t>(job_count_), "file"), stopwatch_.seconds(), encoded, skipped_,
         damaged_.empty() ? "" : fmt::format("{} incomplete or damaged, ", damaged_.size()),
         failed_.size());
  }
  return failed_.empty() && damaged_.empty() ? kDone : kFailed;
}

}  // namespace kiln::cli
