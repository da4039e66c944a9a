#include "commands/batch.hpp"

#include <cmath>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

#include "commands/batch_plan.hpp"
#include "commands/batch_report.hpp"
#include "commands/transcode.hpp"
#include "ffmpeg/filter_graph.hpp"
#include "output/source_mark.hpp"
#include "support/file_names.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

// A large file is likely to have large pictures. Giving it a few threads keeps down the count of
// such jobs that hold their pictures in memory at once.
constexpr uint64_t kBytesForEachThread = 64 << 20;
constexpr uint64_t kMostThreadsForSize = 4;

// Hands out the jobs, each with some of the cores. One clip cannot keep many cores busy if it is
// small, so each gets its share of the work that is left: many clips run side by side on a thread
// each, and a clip that is most of the work gets most of the cores.
class JobQueue {
 public:
  struct Slot {
    size_t job;
    uint32_t threads;
  };

  JobQueue(const std::vector<BatchJob>& jobs, uint32_t cores)
      : jobs_(jobs), cores_(cores), free_cores_(cores) {
    for (const BatchJob& job : jobs) work_left_ += job.work();
  }

  // Waits until the next job's cores are free. Nothing if there are no more jobs.
  std::optional<Slot> Take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock,
                  [&] { return next_ == jobs_.size() || ThreadsFor(jobs_[next_]) <= free_cores_; });
    if (next_ == jobs_.size()) return std::nullopt;
    const Slot slot{next_, ThreadsFor(jobs_[next_])};
    ++next_;
    free_cores_ -= slot.threads;
    changed_.notify_all();
    return slot;
  }

  void Finish(Slot slot) {
    const std::scoped_lock lock(mutex_);
    free_cores_ += slot.threads;
    work_left_ -= jobs_[slot.job].work();
    changed_.notify_all();
  }

 private:
  [[nodiscard]] uint32_t ThreadsFor(const BatchJob& job) const {
    const double share = static_cast<double>(job.work()) / static_cast<double>(work_left_);
    const uint64_t for_share = std::lround(share * cores_);
    const uint64_t for_size = std::min(job.input_bytes / kBytesForEachThread, kMostThreadsForSize);
    return std::clamp<uint32_t>(std::max(for_share, for_size), 1, cores_);
  }

  const std::vector<BatchJob>& jobs_;
  uint32_t cores_;
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t next_ = 0;
  uint32_t free_cores_;
  uint64_t work_left_ = 0;
};

// An output gets its name only when it is complete, so one that is there is done. Throws if it is
// something else, which only --force may replace.
bool IsDone(const BatchJob& job, const SourceMark& mark, const Options& options,
            Contexts& contexts) {
  if (options.output.rule.force || job.output.empty() || !fs::exists(job.output)) return false;
  if (mark.DiffersFromThatOf(job.output)) {
    throw FileError(job.input,
                    "{} was made from another file, or before this one changed; add --force to "
                    "replace it, or write to another folder",
                    job.output);
  }
  const auto is_video = [&] {
    try {
      return VideoInput::Open({.path = job.output,
                               .max_pixels = options.input.max_pixels,
                               .reports_damage = false},
                              contexts) != nullptr;
    } catch (const FileError&) {
      return false;
    }
  };
  if (IsLive(job.output) || !is_video())
    throw FileError(job.input, "{} exists, but is no whole video; remove it, or add --force",
                    job.output);
  return true;
}

void Do(const BatchJob& job, Options options, Contexts& contexts, BatchReport& report) {
  options.input.path = options.output.rule.input = job.input;
  options.output.path = job.output;
  try {
    const SourceMark mark(job.input);
    if (IsDone(job, mark, options, contexts)) {
      report.Skip(job);
      return;
    }
    const Outcome outcome = EncodeClip(
        options, contexts,
        [&](int64_t frames, std::optional<double> share) { report.Show(job, frames, share); });
    if (!job.output.empty()) mark.PutOn(job.output);
    report.Add(job, outcome);
  } catch (const std::exception& error) {
    report.Fail(job, error.what());
  }
}

void Work(const std::vector<BatchJob>& jobs, Options options, JobQueue& queue,
          BatchReport& report) {
  // Opening a GPU is slow, so the contexts are kept for as long as they suit.
  std::optional<Contexts> contexts;
  while (const std::optional<JobQueue::Slot> slot = queue.Take()) {
    if (!contexts || options.context.threads != slot->threads) {
      options.context.threads = slot->threads;
      contexts.emplace(options.context);
    }
    Do(jobs[slot->job], options, *contexts, report);
    queue.Finish(*slot);
  }
}

// Whatever would be wrong for every file is said once, before anything is made.
void CheckUsage(const Options& options) {
  const std::string& folder = options.output.path;
  std::error_code ignored;
  if (folder == kPipe || (HasVideoExtension(folder) && !fs::is_directory(folder, ignored))) {
    throw UsageError(
        fmt::format("several inputs need a folder, such as -o proxies/, and not {}; the copy "
                    "command joins clips",
                    folder));
  }
  CodecFor(options);
  const FilterGraph parsed(options.input.edits.filter, 1);
}

void MakeFolder(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw CannotError(folder, "make this folder", error.message(), AdviceFor(error.value()));
}

}  // namespace

bool IsBatch(const Options& options) {
  const std::string& output = options.output.path;
  std::error_code ignored;
  return options.inputs.size() > 1 || output.ends_with('/') ||
         (fs::is_directory(options.input.path, ignored) && !HasVideoExtension(output) &&
          output != kPipe);
}

ExitStatus EncodeBatch(const Options& asked) {
  Options options = asked;
  if (options.output.format.empty()) options.output.format = "mov";
  CheckUsage(options);
  BatchPlan plan = PlanBatch(options);
  options.inputs.clear();  // Each job copies the options.
  BatchReport report(plan, options.quiet);
  for (const BatchJob& job : plan.jobs) {
    if (!job.refusal.empty()) report.Fail(job, job.refusal);
  }
  std::erase_if(plan.jobs, [](const BatchJob& job) { return !job.refusal.empty(); });
  if (!plan.jobs.empty() && options.output.format != "null") MakeFolder(options.output.path);

  const uint32_t cores = Contexts(options.context).cpu().Describe().threads;
  JobQueue queue(plan.jobs, cores);
  std::vector<std::jthread> workers(std::min<size_t>(cores, plan.jobs.size()));
  for (std::jthread& worker : workers)
    worker = std::jthread([&] { Work(plan.jobs, options, queue, report); });
  workers.clear();
  return report.Finish();
}

}  // namespace kiln::cli
