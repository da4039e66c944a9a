#include "output/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>

#include "support/file_names.hpp"
#include "support/interrupts.hpp"
#include "support/messages.hpp"
#include "support/sequence.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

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

OutputFile::OutputFile(const std::string& path, OutputRule rule)
    : name_(path == kPipe ? "standard output" : path), rule_(std::move(rule)) {
  std::error_code ignored;
  if (path == kPipe) {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (fs::is_other(path, ignored)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_TRUNC);
  } else {
    target_ = fs::weakly_canonical(fs::absolute(path));
    CheckMayWrite();
    Create();
  }
  if (descriptor_ < 0) throw SystemError(name_, "create");
  // Offsets count from where we begin, and a shell may hand over a file that is open for appending.
  is_seekable_ =
      lseek(descriptor_, 0, SEEK_CUR) == 0 && (fcntl(descriptor_, F_GETFL) & O_APPEND) == 0;
}

void OutputFile::Create() {
  const uint32_t number = std::random_device()();
  fs::path path = target_;
  if (!rule_.is_live) {
    path.replace_filename(fmt::format(".framekiln-{:08x}.part", number));
  } else if (fs::exists(target_)) {
    path.replace_extension(
        fmt::format("recording-{:04x}{}", number & 0xFFFF, target_.extension().string()));
  }
  unfinished_ = path;
  if (!rule_.is_live) RemoveOnInterrupt(unfinished_.c_str());
  descriptor_ = open(unfinished_.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (descriptor_ < 0) KeepOnInterrupt(unfinished_.c_str());
}

OutputFile::~OutputFile() {
  if (!unfinished_.empty() && rule_.is_live && is_usable_) {
    if (whole_size_ != 0)
      std::ignore = truncate(unfinished_.c_str(), static_cast<off_t>(whole_size_));
    std::fprintf(stderr, "framekiln: what was recorded is kept in %s\n", unfinished_.c_str());
  } else if (!unfinished_.empty()) {
    unlink(unfinished_.c_str());
  }
  KeepOnInterrupt(unfinished_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
}

void OutputFile::CheckMayWrite() const {
  if (!fs::exists(target_)) return;
  if (fs::is_directory(target_)) throw FileError(name_, "is a folder; name a file in it");
  if (IsInput(target_, rule_.input)) {
    throw FileError(name_, "is the input; choose another name for the output");
  }
  for (const std::string& input : rule_.other_inputs) {
    if (IsInput(target_, input))
      throw FileError(name_, "is an input; choose another name for the output");
  }
  if (!rule_.force) throw FileError(name_, "exists; add --force to replace it");
}

void OutputFile::WriteAt(uint64_t offset, std::span<const uint8_t> bytes) {
  while (!bytes.empty()) {
    // A plain write leaves the shell's position in a redirected file at its end.
    const ssize_t count = offset == size_ ? write(descriptor_, bytes.data(), bytes.size())
                                          : pwrite(descriptor_, bytes.data(),
                                                   std::min<uint64_t>(bytes.size(), size_ - offset),
                                                   static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw SystemError(name_, "write");
    bytes = bytes.subspan(count);
    offset += count;
    size_ = std::max(size_, offset);
  }
}

AvOwner<AVIOContext> OutputFile::OpenAvio() {
  const auto write = [](void* opaque, auto* from, int size) -> int {
    OutputFile& file = *static_cast<OutputFile*>(opaque);
    try {
      file.WriteAt(file.avio_position_, {from, static_cast<size_t>(size)});
    } catch (const FileError&) {
      return AVERROR(errno);
    }
    file.avio_position_ += size;
    return size;
  };
  const auto seek = [](void* opaque, int64_t offset, int whence) -> int64_t {
    OutputFile& file = *static_cast<OutputFile*>(opaque);
    if (whence == AVSEEK_SIZE) return static_cast<int64_t>(file.size_);
    if (whence != SEEK_SET || offset < 0 || std::cmp_greater(offset, file.size_))
      return AVERROR(EINVAL);
    file.avio_position_ = offset;
    return offset;
  };
  auto io = OpenAvioOn(this, nullptr, write, is_seekable_ ? +seek : nullptr);
  io->direct = 1;  // Frames are too large to gain from its buffer.
  return io;
}

void OutputFile::MarkWhole() {
  MarkUsable();
  whole_size_ = size_;
}

void OutputFile::Commit() {
  if (close(std::exchange(descriptor_, -1)) != 0) throw SystemError(name_, "write");
  if (!unfinished_.empty() && unfinished_ != target_) {
    CheckMayWrite();
    if (fs::exists(target_)) fs::permissions(unfinished_, fs::status(target_).permissions());
    fs::rename(unfinished_, target_);
  }
  KeepOnInterrupt(unfinished_.c_str());
  unfinished_.clear();
}

}  // namespace kiln::cli
