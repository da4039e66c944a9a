#include <exception>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "commands/arguments.hpp"
#include "ffmpeg/av.hpp"
#include "support/interrupts.hpp"

namespace kiln::cli {
namespace {

// FFmpeg allocates each packet anew. glibc would give its pages back to the system every time, and
// faulting them in again takes a tenth of an encode from raw video.
void KeepFreedMemory() {
#ifdef __GLIBC__
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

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
  kiln::cli::KeepFreedMemory();
  kiln::cli::CaptureAvMessages();
  kiln::cli::HandleInterrupts();
  const int status = kiln::cli::RunAndReport(argc, argv);
  kiln::cli::DieIfInterrupted();
  return status;
}
