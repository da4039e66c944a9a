#include "support/interrupts.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include <tuple>

#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// A batch has at most one for each thread. A handler can take no lock, so these are plain slots.
std::array<std::atomic<const char*>, 1024> unfinished_files{};
std::atomic<bool> is_dying = false;
std::atomic<bool> has_live_input = false;
std::atomic<int> first_signal = 0;
std::atomic<time_t> first_time = 0;
std::array<int, 2> wake_pipe{-1, -1};

void Die(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void OnInterrupt(int signal) {
  // A parent such as timeout passes one interrupt on twice, so only one that comes some time after
  // the first means that the user will not wait.
  const time_t now = std::time(nullptr);
  if (first_signal == 0) first_time = now;
  if (has_live_input && now - first_time < 2) {
    int none = 0;
    first_signal.compare_exchange_strong(none, signal);
    EndLiveInput();
    return;
  }
  is_dying = true;
  for (const char* path : unfinished_files) {
    if (path != nullptr) unlink(path);
  }
  Die(signal);
}

// While the handler runs on another thread, this one must neither free a name nor make a file.
void ReplaceUnfinishedFile(const char* old_path, const char* new_path) {
  for (std::atomic<const char*>& slot : unfinished_files) {
    const char* expected = old_path;
    if (slot == old_path && slot.compare_exchange_strong(expected, new_path)) break;
  }
  while (is_dying) pause();
}

}  // namespace

void HandleInterrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, OnInterrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write fails instead.
}

void RemoveOnInterrupt(const char* path) { ReplaceUnfinishedFile(nullptr, path); }

void KeepOnInterrupt(const char* path) { ReplaceUnfinishedFile(path, nullptr); }

void EndLiveInputOnInterrupt() {
  if (pipe(wake_pipe.data()) != 0) throw SystemError("a pipe", "create");
  has_live_input = true;
}

int EndOfLiveInput() { return wake_pipe[0]; }

void EndLiveInput() {
  if (has_live_input) std::ignore = write(wake_pipe[1], "", 1);
}

bool WasInterrupted() { return first_signal != 0; }

void DieIfInterrupted() {
  if (WasInterrupted()) Die(first_signal);
}

}  // namespace kiln::cli
