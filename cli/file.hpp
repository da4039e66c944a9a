#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "av.hpp"

namespace kiln::cli {

inline constexpr std::string_view kPipe = "-";

// In lower case, without its dot.
std::string ExtensionOf(const std::string& path);

// An open file or pipe. FFmpeg's libraries go through this too, so they never take a name such as
// "take:2.mov" for a protocol.
class File {
 public:
  // `name` is what errors call it. Takes the stream over.
  File(std::string name, std::FILE* stream) : name_(std::move(name)), stream_(stream) {}
  static std::unique_ptr<File> Open(const std::string& path);

  [[nodiscard]] const std::string& name() const { return name_; }

  // Nothing for a pipe.
  [[nodiscard]] std::optional<double> ShareRead() const;

  // Both return less than was asked for only at the end of the file.
  std::span<const uint8_t> Peek(size_t size);
  size_t Read(std::span<uint8_t> to);

  void Write(std::span<const uint8_t> bytes);
  void Close();

  enum class Access : uint8_t { kRead, kWrite };
  [[nodiscard]] AvOwner<AVIOContext> OpenAvio(Access access);

 private:
  struct CloseStream {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  size_t TakePeeked(std::span<uint8_t> to);
  int ReadForAv(std::span<uint8_t> to) noexcept;
  [[nodiscard]] bool MaySeek() const;
  int64_t SeekForAv(int64_t offset, int whence) noexcept;
  [[noreturn]] void Fail(std::string_view action) const;

  std::string name_;
  std::unique_ptr<std::FILE, CloseStream> stream_;
  std::vector<uint8_t> peeked_;
};

}  // namespace kiln::cli
