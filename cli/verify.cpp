// The verify command.

#include <set>

#include "commands.hpp"

namespace kiln::cli {

ExitStatus Verify(const Options& options) {
  constexpr int64_t kMaxFailuresListed = 20;
  Contexts contexts({.threads = 1, .max_pixels = options.context.max_pixels});
  const auto input = VideoInput::Open(options.input, contexts);
  const std::string& name = input->clip().name;
  if (input->reader() == nullptr)
    throw FileError(name, "holds {}, not ProRes or PyroWave", input->clip().codec);

  int64_t failures = 0;
  std::set<std::string> topics;
  while (input->Skip()) {
    try {
      for (const std::string& advice :
           kiln::Verify(contexts.cpu(), input->reader()->container(), input->coded_frame())) {
        // What follows the place is the same from frame to frame.
        if (topics.insert(advice.substr(advice.rfind(':') + 1)).second) {
          Note("{}: advice: frame {}: {}", name, input->index(), advice);
        }
      }
    } catch (const Error& error) {
      if (++failures <= kMaxFailuresListed)
        Note("{}: frame {}: {}", name, input->index(), error.what());
    }
  }
  const int64_t frames = input->index() + 1;
  if (frames == 0) throw FileError(name, "holds no frames");
  fmt::print("{}: {} of {} {}\n", name, frames - failures, Count(frames, "frame"),
             frames == 1 ? "conforms" : "conform");
  const bool is_unwise = options.strict && !topics.empty();
  return failures > 0 || is_unwise || input->is_damaged() ? kFailed : kDone;
}

}  // namespace kiln::cli
