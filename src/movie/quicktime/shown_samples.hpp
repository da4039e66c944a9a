// The frames or packets of a track, in the order and at the times that its edit list gives them.
#pragma once

#include "movie/quicktime/track.hpp"

namespace kiln::movie {

class ShownSamples {
 public:
  struct Shown {
    uint64_t sample;
    kiln_frame_time time;
    int64_t skip;  // The ticks at its start that are not shown.
  };
  // What one edit shows.
  struct Span {
    uint64_t first_index;
    uint64_t first_sample;
    uint64_t count;
    Edit edit;
    // By how much its frames come before their true time in the movie.
    int64_t early;
  };

  ShownSamples() = default;
  // A frame that an edit cuts into is left out, as FFmpeg does, unless it would show for a period.
  static ShownSamples OfVideo(const Track& track, int64_t period);
  // Each edit starts with packets that only prime the decoder. A packet is `group` samples.
  static ShownSamples OfPackets(const Track& track, uint32_t group);

  [[nodiscard]] uint64_t count() const;
  [[nodiscard]] const std::vector<Span>& spans() const { return spans_; }
  [[nodiscard]] Shown At(uint64_t index) const;

 private:
  ShownSamples(const SampleTable& table, uint32_t group) : table_(&table), group_(group) {}
  void Add(uint64_t first, uint64_t end, Edit edit, int64_t early);

  const SampleTable* table_ = nullptr;
  uint32_t group_ = 1;
  std::vector<Span> spans_;
};

}  // namespace kiln::movie
