#include "file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "messages.hpp"

namespace kiln::cli {

std::string ExtensionOf(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  std::ranges::transform(extension, extension.begin(), av_tolower);
  return extension.erase(0, 1);
}

std::unique_ptr<File> File::Open(const std::string& path) {
  if (path == kPipe) return std::make_unique<File>("standard input", stdin);
  auto file = std::make_unique<File>(path, std::fopen(path.c_str(), "rb"));
  if (!file->stream_) file->Fail("open");
  return file;
}

void File::Fail(std::string_view action) const { throw SystemError(name_, action); }

std::optional<double> File::ShareRead() const {
  struct stat status{};
  if (fstat(fileno(stream_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return static_cast<double>(ftello(stream_.get())) /
         static_cast<double>(std::max<off_t>(status.st_size, 1));
}

std::span<const uint8_t> File::Peek(size_t size) {
  std::vector<uint8_t> bytes(std::max(size, peeked_.size()));
  bytes.resize(Read(bytes));
  peeked_ = std::move(bytes);
  return std::span(peeked_).first(std::min(size, peeked_.size()));
}

size_t File::TakePeeked(std::span<uint8_t> to) {
  const auto count = std::min(std::ssize(to), std::ssize(peeked_));
  std::copy_n(peeked_.begin(), count, to.begin());
  peeked_.erase(peeked_.begin(), peeked_.begin() + count);
  return count;
}

int File::ReadForAv(std::span<uint8_t> to) noexcept {
  size_t count = TakePeeked(to);
  count += std::fread(to.data() + count, 1, to.size() - count, stream_.get());
  if (std::ferror(stream_.get()) != 0) return AVERROR(errno);
  return count != 0 ? static_cast<int>(count) : AVERROR_EOF;
}

size_t File::Read(std::span<uint8_t> to) {
  const int count = ReadForAv(to);
  if (count < 0 && count != AVERROR_EOF) Fail("read");
  return std::max(count, 0);
}

void File::Write(std::span<const uint8_t> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) Fail("write");
}

void File::Close() {
  if (std::fclose(stream_.release()) != 0) Fail("write");
}

// libavformat counts positions from where it began, and a shell may hand over a file that is part
// read, or open for appending.
bool File::MaySeek() const {
  return ftello(stream_.get()) == std::ssize(peeked_) &&
         (fcntl(fileno(stream_.get()), F_GETFL) & O_APPEND) == 0;
}

int64_t File::SeekForAv(int64_t offset, int whence) noexcept {
  // Without an answer, libavformat finds the size by seeking.
  if (whence == AVSEEK_SIZE) return AVERROR(ENOSYS);
  if (whence == SEEK_CUR) offset -= std::ssize(peeked_);
  if (fseeko(stream_.get(), offset, whence & ~AVSEEK_FORCE) != 0) return AVERROR(errno);
  peeked_.clear();
  return ftello(stream_.get());
}

AvOwner<AVIOContext> File::OpenAvio(Access access) {
  const auto read = [](void* file, uint8_t* to, int size) {
    return static_cast<File*>(file)->ReadForAv({to, static_cast<size_t>(size)});
  };
  const auto write = [](void* file, auto* from, int size) -> int {
    const size_t written = std::fwrite(from, 1, size, static_cast<File*>(file)->stream_.get());
    return std::cmp_equal(written, size) ? size : AVERROR(errno);
  };
  const auto seek = [](void* file, int64_t offset, int whence) {
    return static_cast<File*>(file)->SeekForAv(offset, whence);
  };

  constexpr int kBufferBytes = 1 << 16;
  const bool writes = access == Access::kWrite;
  auto* buffer = static_cast<uint8_t*>(av_malloc(kBufferBytes));
  if (buffer == nullptr) throw std::bad_alloc();
  auto io = Own(avio_alloc_context(buffer, kBufferBytes, writes ? 1 : 0, this, read, write,
                                   MaySeek() ? +seek : nullptr));
  io->direct = writes ? 1 : 0;  // The stream has a buffer already.
  return io;
}

}  // namespace kiln::cli
