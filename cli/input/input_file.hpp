#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ffmpeg/av.hpp"

namespace kiln::cli {

// A file or a pipe, read by offset. FFmpeg's libraries go through this too, so they never take a
// name such as "take:2.mov" for a protocol.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  // One that is in memory.
  InputFile(std::string name, std::string bytes);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  // Whether it is a pipe or a device, whose bytes come only once.
  [[nodiscard]] bool is_live() const { return is_live_; }
  // Of a pipe, it is known only at its end.
  [[nodiscard]] std::optional<uint64_t> size() const { return size_; }
  [[nodiscard]] std::optional<double> ShareRead() const;

  // A pipe keeps all that has been peeked at, up to a limit, past which it seems to end. Reading it
  // forgets all but a little of what lies before. Each gives fewer bytes only at the end.
  size_t PeekAt(uint64_t offset, std::span<uint8_t> to);
  size_t ReadAt(uint64_t offset, std::span<uint8_t> to);
  std::string Peek(size_t size, uint64_t offset = 0);
  // The file's first bytes, as far as libavformat has read them.
  [[nodiscard]] const std::string& header() const { return header_; }

  // Reads from the start. Only one may be in use at a time.
  [[nodiscard]] AvOwner<AVIOContext> OpenAvio();

 private:
  size_t ReadSome(uint64_t offset, std::span<uint8_t> to);
  size_t ReadFromPipe(std::span<uint8_t> to);
  size_t CopyKept(uint64_t offset, std::span<uint8_t> to) const;
  [[nodiscard]] uint64_t kept_end() const { return kept_offset_ + kept_.size(); }

  std::string name_;
  int descriptor_ = -1;
  bool is_live_ = false;
  uint64_t base_ = 0;  // A shell may hand over a file that is partly read.
  std::optional<uint64_t> size_;
  uint64_t position_ = 0;  // After the last read.
  uint64_t avio_position_ = 0;
  // What a pipe has given lately, or all of a file in memory.
  std::string kept_;
  uint64_t kept_offset_ = 0;
  std::string header_;
  std::optional<size_t> left_after_interrupt_;
};

}  // namespace kiln::cli
