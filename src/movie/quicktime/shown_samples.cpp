#include "movie/quicktime/shown_samples.hpp"

#include <algorithm>

#include "base/math.hpp"

namespace kiln::movie {
namespace {

// Enough for the overlapping transforms of AAC and Opus to settle.
constexpr uint64_t kPrimingPackets = 4;

}  // namespace

ShownSamples ShownSamples::OfVideo(const Track& track, int64_t period) {
  const SampleTable& table = *track.samples;
  ShownSamples shown(table, 1);
  if (!track.HasEditList()) {
    shown.Add(0, table.count(), {0, 0, table.end_time()}, 0);
    return shown;
  }
  for (Edit edit : track.Edits(track.ticks)) {
    uint64_t first = table.CountBefore(edit.media_start);
    const bool reaches_end = edit.media_start + edit.length == table.end_time();
    const uint64_t end =
        reaches_end ? table.count() : table.CountBefore(edit.media_start + edit.length);
    if (end == 0) continue;
    int64_t early = first < end ? table.TimeOf(first).start - edit.media_start : period;
    if (early >= period) {
      first -= first > 0 ? 1 : 0;
      early = 0;
    }
    edit.media_start += early;
    const kiln_frame_time last = table.TimeOf(end - 1);
    edit.length = std::max<int64_t>(last.start + last.duration - edit.media_start, 0);

    if (!shown.spans_.empty()) {
      Edit& before = shown.spans_.back().edit;
      const int64_t gap = edit.start - (before.start + before.length);
      // The edit list's own ticks may be too coarse to meet the last frame's end.
      if (std::abs(gap) < track.EditRounding(track.ticks)) {
        edit.start -= gap;
      } else if (gap < 0) {
        before.length = std::max<int64_t>(before.length + gap, 0);
      }
    }
    shown.Add(first, end, edit, early);
  }
  return shown;
}

ShownSamples ShownSamples::OfPackets(const Track& track, uint32_t group) {
  const SampleTable& table = *track.samples;
  ShownSamples shown(table, group);
  for (const Edit& edit : track.Edits(track.ticks)) {
    const uint64_t begun = DivCeil<uint64_t>(table.CountBefore(edit.media_start + 1), group);
    shown.Add(begun - std::min(begun, 1 + kPrimingPackets),
              DivCeil<uint64_t>(table.CountBefore(edit.media_start + edit.length), group), edit, 0);
  }
  return shown;
}

void ShownSamples::Add(uint64_t first, uint64_t end, Edit edit, int64_t early) {
  if (end > first) spans_.push_back({count(), first * group_, end - first, edit, early});
}

uint64_t ShownSamples::count() const {
  return spans_.empty() ? 0 : spans_.back().first_index + spans_.back().count;
}

ShownSamples::Shown ShownSamples::At(uint64_t index) const {
  const Span& span = *std::prev(std::ranges::upper_bound(spans_, index, {}, &Span::first_index));
  const uint64_t sample = span.first_sample + (index - span.first_index) * group_;
  const kiln_frame_time whole = table_->TimeOf(sample);
  const int64_t from = whole.start - span.edit.media_start;
  const int64_t duration = whole.duration * group_;
  const int64_t start = std::clamp<int64_t>(from, 0, span.edit.length);
  const int64_t end = std::clamp(from + duration, start, span.edit.length);
  return {sample, {span.edit.start + start, end - start}, std::clamp<int64_t>(-from, 0, duration)};
}

}  // namespace kiln::movie
