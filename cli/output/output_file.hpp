#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "ffmpeg/av.hpp"

namespace kiln::cli {

// What a run may overwrite, and what it must keep.
struct OutputRule {
  bool force = false;
  std::string input;
  // Whether the input cannot be read again, so that even an unfinished output is worth having.
  bool is_live = false;
  // Whatever else the job reads, such as its sound.
  std::vector<std::string> other_inputs;
};

// A file that appears under its name only when it is complete, unless its input is live. Then it is
// visible and kept from the start, and replaces an existing file only at the end. Pipes and devices
// are written as they are.
class OutputFile {
 public:
  OutputFile(const std::string& path, OutputRule rule);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_seekable() const { return is_seekable_; }

  // A pipe takes only the offset of its end.
  void WriteAt(uint64_t offset, std::span<const uint8_t> bytes);
  void Append(std::span<const uint8_t> bytes) { WriteAt(size_, bytes); }
  [[nodiscard]] AvOwner<AVIOContext> OpenAvio();

  // Says that the file holds a frame, and so is worth keeping. The second also says that it ends
  // with a whole one, so that what a failed write adds after that is cut off.
  void MarkUsable() { is_usable_ = true; }
  void MarkWhole();
  void Commit();

 private:
  void CheckMayWrite() const;
  void Create();

  std::string name_;
  OutputRule rule_;
  std::filesystem::path target_;
  std::string unfinished_;  // Empty if there is none.
  int descriptor_ = -1;
  bool is_seekable_ = false;
  uint64_t size_ = 0;
  uint64_t avio_position_ = 0;
  bool is_usable_ = false;
  uint64_t whole_size_ = 0;
};

}  // namespace kiln::cli
