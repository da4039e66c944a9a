#include <exception>

#include "commands/arguments.hpp"
#include "ffmpeg/av.hpp"
#include "support/interrupts.hpp"

namespace kiln::cli {
namespace {

ExitStatus RunAndReport(int argc, char** argv) {
  try {
    const ExitStatus status = RunCommand(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw SystemError("standard output", "write");
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "framekiln: %s\n", error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? kWrongUsage : kFailed;
  }
}

}  // namespace
}  // namespace kiln::cli

int main(int argc, char** argv) {
  kiln::cli::CaptureAvMessages();
  kiln::cli::HandleInterrupts();
  const int status = kiln::cli::RunAndReport(argc, argv);
  kiln::cli::DieIfInterrupted();
  return status;
}
