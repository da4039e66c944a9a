// Which files a batch reads, and which it writes.
#pragma once

#include <string>
#include <vector>

#include "commands/commands.hpp"

namespace kiln::cli {

struct BatchJob {
  std::string input;
  // Empty if nothing is written.
  std::string output;
  uint64_t input_bytes = 0;
  // The message for a job that must not be done. Otherwise empty.
  std::string refusal;

  // A measure of how long it will take, which is never 0.
  [[nodiscard]] uint64_t work() const { return input_bytes + 1; }
};

struct BatchPlan {
  // The largest input comes first, so that no long job is left to run alone at the end.
  std::vector<BatchJob> jobs;
  // What the folders hold beside videos.
  std::vector<std::string> passed_over;
};

// Whether a name ends as those of videos do.
bool HasVideoExtension(const std::string& path);

// The options have their format, and their output is a folder. Writes nothing.
BatchPlan PlanBatch(const Options& options);

}  // namespace kiln::cli
