#include "input/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "support/file_names.hpp"
#include "support/interrupts.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

constexpr size_t kBlockBytes = 1 << 16;
// Readers look back over a frame's header at most.
constexpr size_t kLookBackBytes = 2 * kBlockBytes;
constexpr size_t kLongestHeader = 1 << 18;
constexpr uint64_t kMostPeekedBytes = 64 << 20;

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == kPipe ? "standard input" : path),
      descriptor_(path == kPipe ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY)) {
  struct stat status{};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) throw SystemError(name_, "open");
  is_live_ = !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
  if (!S_ISREG(status.st_mode)) return;
  base_ = std::min(lseek(descriptor_, 0, SEEK_CUR), status.st_size);
  size_ = status.st_size - base_;
}

InputFile::InputFile(std::string name, std::string bytes)
    : name_(std::move(name)), size_(bytes.size()), kept_(std::move(bytes)) {}

InputFile::~InputFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<double> InputFile::ShareRead() const {
  if (is_live_ || !size_) return std::nullopt;
  return static_cast<double>(position_) / static_cast<double>(std::max<uint64_t>(*size_, 1));
}

// After an interrupt the pipe ends with the bytes that were waiting in it.
size_t InputFile::ReadFromPipe(std::span<uint8_t> to) {
  if (size_) return 0;
  std::array<pollfd, 2> waited{{{descriptor_, POLLIN, 0}, {EndOfLiveInput(), POLLIN, 0}}};
  while (!left_after_interrupt_ && poll(waited.data(), waited.size(), -1) < 0 && errno == EINTR) {
  }
  if (waited[1].revents != 0) {
    int waiting = 0;
    left_after_interrupt_ = ioctl(descriptor_, FIONREAD, &waiting) == 0 ? waiting : 0;
  }
  const size_t wanted = std::min(to.size(), left_after_interrupt_.value_or(SIZE_MAX));
  const ssize_t count = wanted != 0 ? read(descriptor_, to.data(), wanted) : 0;
  if (count < 0) throw SystemError(name_, "read");
  if (left_after_interrupt_) *left_after_interrupt_ -= count;
  if (count == 0) size_ = kept_end();
  return count;
}

size_t InputFile::CopyKept(uint64_t offset, std::span<uint8_t> to) const {
  if (offset < kept_offset_) throw FileError(name_, "cannot be read backwards, being a pipe");
  if (offset >= kept_end()) return 0;
  return kept_.copy(reinterpret_cast<char*>(to.data()), to.size(), offset - kept_offset_);
}

// Gives what there is without waiting for more. 0 only at the end.
size_t InputFile::ReadSome(uint64_t offset, std::span<uint8_t> to) {
  if (descriptor_ < 0) return CopyKept(offset, to);
  if (!is_live_) {
    const ssize_t count =
        pread(descriptor_, to.data(), to.size(), static_cast<off_t>(base_ + offset));
    if (count < 0) throw SystemError(name_, "read");
    position_ = offset + count;
    return count;
  }
  while (offset >= kept_end()) {
    const size_t count = ReadFromPipe(to.first(
        offset > kept_end() ? std::min<uint64_t>(to.size(), offset - kept_end()) : to.size()));
    const bool is_wanted = offset == kept_end();
    if (kept_.size() > 2 * kLookBackBytes) {
      kept_offset_ = kept_end() - kLookBackBytes;
      kept_.erase(0, kept_.size() - kLookBackBytes);
    }
    kept_.append(reinterpret_cast<const char*>(to.data()), count);
    if (is_wanted || count == 0) return count;
  }
  return CopyKept(offset, to);
}

size_t InputFile::ReadAt(uint64_t offset, std::span<uint8_t> to) {
  size_t done = 0;
  for (size_t count = 1; done < to.size() && count != 0; done += count)
    count = ReadSome(offset + done, to.subspan(done));
  return done;
}

size_t InputFile::PeekAt(uint64_t offset, std::span<uint8_t> to) {
  if (!is_live_) return ReadAt(offset, to);
  if (offset + to.size() > kept_offset_ + kMostPeekedBytes) return 0;
  std::vector<uint8_t> block(kBlockBytes);
  for (size_t count = 1; kept_end() < offset + to.size() && count != 0;) {
    count = ReadFromPipe(block);
    kept_.append(reinterpret_cast<const char*>(block.data()), count);
  }
  return CopyKept(offset, to);
}

std::string InputFile::Peek(size_t size, uint64_t offset) {
  std::string bytes(std::min<uint64_t>(size, size_.value_or(UINT64_MAX)), 0);
  bytes.resize(PeekAt(offset, {reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()}));
  return bytes;
}

AvOwner<AVIOContext> InputFile::OpenAvio() {
  const auto read = [](void* opaque, uint8_t* to, int size) {
    InputFile& file = *static_cast<InputFile*>(opaque);
    try {
      const size_t count = file.ReadSome(file.avio_position_, {to, static_cast<size_t>(size)});
      if (file.avio_position_ == file.header_.size() && file.header_.size() < kLongestHeader)
        file.header_.append(reinterpret_cast<const char*>(to), std::min(count, kLongestHeader));
      file.avio_position_ += count;
      return count != 0 ? static_cast<int>(count) : AVERROR_EOF;
    } catch (const std::exception&) {
      return AVERROR(errno != 0 ? errno : EIO);
    }
  };
  const auto seek = [](void* opaque, int64_t offset, int whence) -> int64_t {
    InputFile& file = *static_cast<InputFile*>(opaque);
    if (whence == AVSEEK_SIZE) return static_cast<int64_t>(file.size_.value_or(0));
    if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0) return AVERROR(EINVAL);
    file.avio_position_ = offset;
    return offset;
  };
  avio_position_ = 0;
  return OpenAvioOn(this, read, nullptr, is_live_ ? nullptr : +seek);
}

}  // namespace kiln::cli
