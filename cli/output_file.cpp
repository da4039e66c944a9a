#include "output_file.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <random>
#include <system_error>

#include "messages.hpp"
#include "sequence.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> unfinished_file = nullptr;

void RemoveUnfinishedAndDie(int signal) {
  if (const char* path = unfinished_file) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Numbered images are all input, so each number in the file's name is tried in their pattern.
bool IsInput(const fs::path& file, const std::string& input) {
  std::error_code ignored;
  if (fs::equivalent(file, input == kPipe ? "/dev/stdin" : input, ignored)) return true;
  if (!IsNumberedPattern(input)) return false;
  const std::string name = file.string();
  for (size_t i = 0; i < name.size(); ++i) {
    int number = 0;
    std::from_chars(&name[i], name.data() + name.size(), number);
    if (fs::equivalent(file, NumberedPath(input, number), ignored)) return true;
  }
  return false;
}

}  // namespace

void CleanUpOnSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, RemoveUnfinishedAndDie) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write fails instead.
}

OutputFile::OutputFile(const std::string& path, OverwriteRule rule)
    : name_(path), rule_(std::move(rule)) {
  if (path == kPipe) {
    file_ = std::make_unique<File>("standard output", stdout);
    return;
  }
  std::error_code ignored;
  if (!fs::is_other(path, ignored)) {
    target_ = fs::weakly_canonical(fs::absolute(path));
    CheckMayWrite();
    unfinished_ =
        target_.parent_path() / fmt::format(".framekiln-{:08x}.part", std::random_device()());
  }
  std::FILE* stream =
      unfinished_.empty() ? std::fopen(path.c_str(), "wb") : std::fopen(unfinished_.c_str(), "wbx");
  if (stream == nullptr) throw SystemError(path, "create");
  file_ = std::make_unique<File>(path, stream);
  if (!unfinished_.empty()) unfinished_file = unfinished_.c_str();
}

OutputFile::~OutputFile() {
  if (!unfinished_.empty()) unlink(unfinished_.c_str());
  unfinished_file = nullptr;
}

void OutputFile::CheckMayWrite() const {
  if (!fs::exists(target_)) return;
  if (fs::is_directory(target_)) throw FileError(name_, "is a folder; name a file in it");
  if (IsInput(target_, rule_.input)) {
    throw FileError(name_, "is the input; choose another name for the output");
  }
  if (!rule_.force) throw FileError(name_, "exists; add --force to replace it");
}

void OutputFile::Commit() {
  file_->Close();
  if (unfinished_.empty()) return;
  CheckMayWrite();
  if (fs::exists(target_)) fs::permissions(unfinished_, fs::status(target_).permissions());
  fs::rename(unfinished_, target_);
  unfinished_file = nullptr;
  unfinished_.clear();
}

}  // namespace kiln::cli
