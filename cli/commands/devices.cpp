// The devices command.

#include <fmt/ranges.h>

#include "commands/commands.hpp"
#include "support/timing.hpp"

namespace kiln::cli {

ExitStatus Devices(const Options& /*options*/) {
  fmt::print("{:9} {} (has {})\n", "cpu", DeviceOf(Context()), fmt::join(InstructionSets(), ", "));
  const std::vector<kiln_gpu_info> gpus = Gpus();
  if (gpus.empty()) fmt::print("{:9} none: {}\n", "vulkan", kiln_last_error());
  for (const kiln_gpu_info& gpu : gpus) {
    fmt::print("vulkan:{:<2} {}{}\n", gpu.id - 1, gpu.name,
               gpu.is_software != 0 ? " (software: auto never picks it)" : "");
  }
  return kDone;
}

}  // namespace kiln::cli
