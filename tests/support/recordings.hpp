// Movies of any kind, made from a seed, and the writes that record them.
#pragma once

#include <string>
#include <vector>

#include "framekiln/movie.hpp"
#include "support/image.hpp"

namespace kiln::test {

// A disk that remembers every write, and can be full.
class WriteLog {
 public:
  [[nodiscard]] kiln_recorder_options options();
  [[nodiscard]] size_t count() const { return writes_.size(); }
  // The file after so many writes and, if that is at the file's end, some bytes of the next.
  [[nodiscard]] Buffer StateAfter(size_t writes, size_t more_bytes = 0) const;

  uint64_t capacity = UINT64_MAX;
  // How many writes there had been when each frame's call returned.
  std::vector<size_t> writes_by_frame;

 private:
  std::vector<std::pair<uint64_t, Buffer>> writes_;
};

struct AnyMovie {
  // Each track has about this many samples for each frame.
  AnyMovie(uint32_t seed, uint32_t frame_count, uint32_t samples_a_frame);

  [[nodiscard]] kiln_movie_info Labels() const;
  [[nodiscard]] WriteLog Record() const;
  // Returns the number of frames that were taken before a write failed.
  size_t RecordTo(WriteLog& log) const;

  kiln_container container;
  kiln_stream_info stream{};
  kiln_movie_info plain{};  // Those of the labels that are no arrays.
  std::vector<Buffer> frames;
  std::vector<kiln_frame_time> times;
  std::vector<kiln_timecode> timecodes;
  std::vector<kiln_tag> tags;
  std::vector<kiln_sound_track> tracks;
  std::vector<Buffer> sound;
};

Movie OpenBytes(const Context& context, const Buffer& file);

}  // namespace kiln::test
