#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "file.hpp"

namespace kiln::cli {

// What a run may overwrite.
struct OverwriteRule {
  bool force = false;
  std::string input;
};

// A file that appears under its name only when it is complete. Pipes and devices are written as
// they are.
class OutputFile {
 public:
  OutputFile(const std::string& path, OverwriteRule rule);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] File& file() const { return *file_; }
  void Commit();

 private:
  void CheckMayWrite() const;

  std::string name_;
  OverwriteRule rule_;
  std::filesystem::path target_;
  std::string unfinished_;  // Empty if there is none.
  std::unique_ptr<File> file_;
};

// Makes an interrupt remove the unfinished file.
void CleanUpOnSignals();

}  // namespace kiln::cli
