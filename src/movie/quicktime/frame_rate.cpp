#include "movie/quicktime/frame_rate.hpp"

#include <map>
#include <numeric>

#include "base/math.hpp"

namespace kiln::movie {
namespace {

// A whole rate, or its NTSC twin, that gives this many frames in a time to within `rounding`.
std::optional<Rate> StandardRate(int64_t frames, int64_t time, uint32_t ticks, int64_t rounding) {
  const auto whole =
      static_cast<uint32_t>(std::clamp<int64_t>(Rescale(frames, time, ticks), 1, 1000));
  std::optional<Rate> best;
  for (const Rate rate : {Rate{1000 * whole, 1001}, Rate{whole, 1}}) {
    const int64_t error = std::abs(rate.TicksFor(frames, ticks) - time);
    if (error > rounding) continue;
    best = rate;
    rounding = error;
  }
  return best;
}

}  // namespace

Rate FrameRateOf(const Track& video) {
  const SampleTable& table = *video.samples;
  if (table.count() == 0) return {};
  // The last frame often lasts for whatever time was left.
  const uint64_t counted = std::max<uint64_t>(table.count() - 1, 1);
  const std::deque<TimeRun>& runs = table.time_runs();
  std::map<uint32_t, uint64_t> counts;
  for (size_t i = 0; i < runs.size() && runs[i].first < counted; ++i) {
    const uint64_t end = i + 1 < runs.size() ? runs[i + 1].first : counted;
    if (runs[i].duration != 0) counts[runs[i].duration] += end - runs[i].first;
  }
  if (counts.empty()) return {};

  // Times that came by way of Matroska are rounded to milliseconds.
  const auto rounding = DivCeil<int64_t>(video.ticks, 1000);
  if (counts.size() > 1 && counts.rbegin()->first - counts.begin()->first <= rounding) {
    const int64_t time = table.TimeOf(counted).start - runs.front().start;
    if (const auto rate = StandardRate(static_cast<int64_t>(counted), std::max<int64_t>(time, 1),
                                       video.ticks, rounding))
      return *rate;
  }
  const uint32_t commonest =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  const uint32_t common = std::gcd(video.ticks, commonest);
  return {video.ticks / common, commonest / common};
}

}  // namespace kiln::movie
