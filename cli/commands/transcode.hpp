// Encoding one input to one output, which a batch does for each of its files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "commands/commands.hpp"

namespace kiln::cli {

// Is told after each frame how many are done, and what share of the job that is, if it is known.
using FrameListener = std::function<void(int64_t frames, std::optional<double> share)>;

struct Outcome {
  ExitStatus status;
  // What the output does not have as its input had it, a line for each.
  std::vector<std::string> notes;
  // Such as "encoded 24 frames of 1920x1080, ...".
  std::string summary;
};

// By the output's name or format. Throws a UsageError if the options do not suit it.
kiln_codec CodecFor(const Options& options);

Outcome EncodeClip(const Options& options, Contexts& contexts, const FrameListener& listener);

}  // namespace kiln::cli
