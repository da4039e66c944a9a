// Two cameras, or two days, may give clips of one name. So that a batch does not take the output of
// one for that of the other, it marks each output with a fingerprint of its input. The mark is an
// extended attribute, which leaves the file's bytes alone. A disk that has none goes without.
#pragma once

#include <string>

namespace kiln::cli {

class SourceMark {
 public:
  // Of the input as it is now. One that is still being copied will later have another.
  explicit SourceMark(const std::string& input);

  void PutOn(const std::string& output) const;
  // False if the output has no mark.
  [[nodiscard]] bool DiffersFromThatOf(const std::string& output) const;

 private:
  std::string fingerprint_;
};

}  // namespace kiln::cli
