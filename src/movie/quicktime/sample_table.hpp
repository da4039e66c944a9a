// Where and when a track's samples are. A sample is a frame, a packet or an instant of sound, and a
// chunk is samples that lie back to back in the file.
#pragma once

#include <deque>
#include <unordered_map>

#include "movie/quicktime/atoms.hpp"

namespace kiln::movie {

// A table of numbers that stays in the file. Pages of it are read when they are needed, so opening
// a movie takes no longer for hours than for seconds.
class NumberTable {
 public:
  NumberTable() = default;
  NumberTable(const Atom& rows, uint64_t count, size_t width);

  [[nodiscard]] uint64_t size() const { return count_; }
  uint64_t At(uint64_t index);
  // Of the numbers from `first` up to, and without, `end`.
  uint64_t Sum(uint64_t first, uint64_t end);

 private:
  static constexpr uint64_t kPageRows = 1024;

  // The running sums of a page's numbers, from 0.
  const std::vector<uint64_t>& Page(uint64_t number);

  Atom rows_;
  uint64_t count_ = 0;
  size_t width_ = 0;
  std::unordered_map<uint64_t, std::vector<uint64_t>> pages_;
};

// Samples of one duration that follow each other.
struct TimeRun {
  uint64_t first;
  int64_t start;
  uint32_t duration;
};

struct Chunk {
  uint64_t first;
  uint64_t count;
  uint64_t offset;
  uint32_t description;  // From 1.
};

// The samples of a fragment's `trun` atom.
struct FragmentRun {
  struct Row {
    uint32_t duration;
    uint32_t size;
  };

  [[nodiscard]] uint64_t Bytes() const;

  uint64_t offset;
  uint64_t count;
  uint32_t description;
  std::optional<int64_t> start;
  Row usual;
  std::vector<Row> rows;  // Empty if every sample is as usual.
};

class SampleTable {
 public:
  explicit SampleTable(const Atom& stbl);
  void Append(const FragmentRun& run);

  [[nodiscard]] uint64_t count() const { return count_; }
  // 0 if the sizes differ.
  [[nodiscard]] uint32_t common_size() const { return common_size_; }
  [[nodiscard]] const std::deque<TimeRun>& time_runs() const { return times_; }
  [[nodiscard]] int64_t end_time() const { return end_time_; }

  // The sample must exist.
  [[nodiscard]] kiln_frame_time TimeOf(uint64_t sample) const;
  // How many samples start before a time.
  [[nodiscard]] uint64_t CountBefore(int64_t time) const;
  Chunk ChunkOf(uint64_t sample);
  // Of samples of one chunk, from `first` up to `end`.
  uint64_t BytesOf(uint64_t first, uint64_t end);

 private:
  // Chunks that have as many samples as each other.
  struct ChunkRun {
    uint64_t first_sample;
    uint32_t first_chunk;
    uint32_t samples_each;
    uint32_t description;
  };
  struct FragmentChunk : Chunk {
    uint32_t usual_size;
    std::vector<uint64_t> ends;  // Of each sample, from the offset, if their sizes differ.
  };

  void AddTimes(uint64_t count, uint32_t duration, int64_t start);
  void ReadChunkRuns();
  [[nodiscard]] const FragmentChunk& FragmentOf(uint64_t sample) const;

  uint64_t count_ = 0;
  uint64_t indexed_ = 0;  // The samples before those of fragments.
  uint32_t common_size_ = 0;
  int64_t end_time_ = 0;
  std::deque<TimeRun> times_;
  NumberTable sizes_;
  NumberTable chunk_offsets_;
  Atom stsc_;
  std::deque<ChunkRun> chunk_runs_;  // Read when they are first needed.
  std::deque<FragmentChunk> fragments_;
};

}  // namespace kiln::movie
