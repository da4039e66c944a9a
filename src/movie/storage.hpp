// Where a movie's bytes are: in a file, in memory, or behind the caller's functions.
#pragma once

#include <optional>
#include <vector>

#include "framekiln/movie.h"
#include "movie/file.hpp"

namespace kiln::movie {

// Any thread may read.
class Source {
 public:
  // Stands for a size that is not known. Sums of a few offsets below it do not overflow.
  static constexpr uint64_t kEndless = uint64_t{1} << 60;

  Source(const char* path, const kiln_movie_options& options);

  [[nodiscard]] uint64_t size() const { return size_; }
  // Both give fewer bytes only at the end.
  [[nodiscard]] size_t Read(uint64_t offset, MutableBytes to) const;
  [[nodiscard]] std::vector<uint8_t> Load(uint64_t offset, size_t size) const;

 private:
  std::optional<File> file_;
  kiln_movie_options options_;
  uint64_t size_;
};

class Sink {
 public:
  Sink(const char* path, const kiln_recorder_options& options);

  void Write(uint64_t offset, Bytes bytes);
  void Close();
  // Empty unless the movie is in memory.
  [[nodiscard]] Bytes memory() const { return memory_; }

 private:
  std::optional<File> file_;
  kiln_recorder_options options_;
  std::vector<uint8_t> memory_;
};

}  // namespace kiln::movie
