// The copy command.

#include "commands/frame_copier.hpp"

namespace kiln::cli {

ExitStatus Copy(const Options& options) {
  Options job = options;
  job.input.path = job.output.rule.input = options.inputs.front();
  job.input.later_paths.assign(options.inputs.begin() + 1, options.inputs.end());
  std::ranges::copy(job.input.later_paths, std::back_inserter(job.output.rule.other_inputs));

  FrameCopier copier(job);
  copier.Run();
  if (!options.quiet) {
    copier.NoteLosses();
    const bool is_guessed =
        copier.stream().codec == KILN_CODEC_PRORES && copier.input().clip().container == "none";
    const bool lacks_rate = copier.stream().rate_numerator == 0;
    Note("copied {}{}{}", copier.Summary(),
         is_guessed ? "; bare frames state no profile, so that is a guess" : "",
         is_guessed && lacks_rate ? ", as is the rate (see --frame-rate)" : "");
  }
  return copier.is_whole() ? kDone : kFailed;
}

}  // namespace kiln::cli
