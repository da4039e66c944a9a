#include "movie/quicktime/sample_table.hpp"

#include <algorithm>
#include <numeric>

#include "base/math.hpp"
#include "movie/time.hpp"

namespace kiln::movie {
namespace {

// A week of sound has a thirtieth of this.
constexpr uint64_t kMaxSamples = uint64_t{1} << 40;

uint64_t RowCountOf(const Atom& table) { return table.Load(8).Skip(kVersionBytes).U32(); }
Atom RowsOf(const Atom& table) { return table.After(kVersionBytes + 4); }

// The last of the sorted items whose member is not above a value. The first's is not.
template <class Items, class Member>
const auto& LastUpTo(const Items& items, uint64_t value, Member member) {
  return *std::prev(std::ranges::upper_bound(items, value, {}, member));
}

}  // namespace

NumberTable::NumberTable(const Atom& rows, uint64_t count, size_t width)
    : rows_(rows), count_(count), width_(width) {
  rows.CheckRows(count, width);
}

const std::vector<uint64_t>& NumberTable::Page(uint64_t number) {
  if (const auto found = pages_.find(number); found != pages_.end()) return found->second;
  const uint64_t first = number * kPageRows;
  const uint64_t count = std::min(kPageRows, count_ - first);
  std::vector<uint64_t> sums{0};
  sums.reserve(static_cast<size_t>(count) + 1);
  rows_.After(first * width_).ForEachRow(count, width_, [&](Fields& row) {
    sums.push_back(sums.back() + row.Next(width_));
  });
  return pages_.emplace(number, std::move(sums)).first->second;
}

uint64_t NumberTable::At(uint64_t index) { return Sum(index, index + 1); }

uint64_t NumberTable::Sum(uint64_t first, uint64_t end) {
  uint64_t sum = 0;
  while (first < end) {
    const auto row = static_cast<size_t>(first % kPageRows);
    const auto count = static_cast<size_t>(std::min(end - first, kPageRows - row));
    const std::vector<uint64_t>& sums = Page(first / kPageRows);
    sum += sums[row + count] - sums[row];
    first += count;
  }
  return sum;
}

uint64_t FragmentRun::Bytes() const {
  if (rows.empty()) return count * usual.size;
  return std::transform_reduce(rows.begin(), rows.end(), uint64_t{0}, std::plus(),
                               [](const Row& row) { return uint64_t{row.size}; });
}

SampleTable::SampleTable(const Atom& stbl) : stsc_(stbl.Find("stsc")) {
  if (stbl.Find("stz2")) Fail(KILN_ERROR_UNSUPPORTED, "a track has a table of compact sizes");
  const Atom stsz = stbl.Find("stsz");
  Fields head = stsz.Load(12);
  common_size_ = head.Skip(kVersionBytes).U32();
  const uint64_t stated = head.U32();
  if (common_size_ == 0) sizes_ = NumberTable(stsz.After(12), stated, 4);

  const Atom wide = stbl.Find("co64");
  const Atom offsets = wide ? wide : stbl.Find("stco");
  chunk_offsets_ = NumberTable(RowsOf(offsets), RowCountOf(offsets), wide ? 8 : 4);
  RowsOf(stsc_).CheckRows(RowCountOf(stsc_), 12);

  const Atom stts = stbl.Find("stts");
  RowsOf(stts).ForEachRow(RowCountOf(stts), 8, [&](Fields& row) {
    const uint64_t count = std::min<uint64_t>(row.U32(), stated - count_);
    AddTimes(count, row.U32(), end_time_);
  });
  // Some writers leave the last samples without a duration.
  AddTimes(stated - count_, times_.empty() ? 1 : times_.back().duration, end_time_);
  indexed_ = count_;
}

void SampleTable::AddTimes(uint64_t count, uint32_t duration, int64_t start) {
  if (count == 0) return;
  // Some writers store a step back in time as a huge duration.
  if (duration > INT32_MAX) duration = 1;
  if (count_ + count > kMaxSamples ||
      start + static_cast<int64_t>(count * duration / 16) > kForever / 16)
    Fail(KILN_ERROR_OVER_LIMIT, "a track claims to last for centuries");
  if (times_.empty() || times_.back().duration != duration || start != end_time_)
    times_.push_back({count_, start, duration});
  count_ += count;
  end_time_ = start + static_cast<int64_t>(count * duration);
}

void SampleTable::Append(const FragmentRun& run) {
  if (run.count == 0) return;
  FragmentChunk& chunk = fragments_.emplace_back(
      FragmentChunk{{count_, run.count, run.offset, run.description}, run.usual.size});
  // A stated start may come before the last sample's end, but time never runs backwards.
  const int64_t earliest = count_ == 0 ? 0 : TimeOf(count_ - 1).start + 1;
  int64_t start = run.start && *run.start >= earliest ? *run.start : end_time_;
  if (run.rows.empty()) AddTimes(run.count, run.usual.duration, start);
  chunk.ends.reserve(run.rows.size());
  for (const FragmentRun::Row& row : run.rows) {
    chunk.ends.push_back((chunk.ends.empty() ? 0 : chunk.ends.back()) + row.size);
    AddTimes(1, row.duration, start);
    start = end_time_;
  }
}

kiln_frame_time SampleTable::TimeOf(uint64_t sample) const {
  const TimeRun& run = LastUpTo(times_, sample, &TimeRun::first);
  return {run.start + static_cast<int64_t>(sample - run.first) * run.duration, run.duration};
}

uint64_t SampleTable::CountBefore(int64_t time) const {
  const auto next = std::ranges::lower_bound(times_, time, {}, &TimeRun::start);
  if (next == times_.begin()) return 0;
  const TimeRun& run = *std::prev(next);
  const uint64_t end = next != times_.end() ? next->first : count_;
  if (run.duration == 0) return end;
  return std::min(end, run.first + DivCeil<uint64_t>(time - run.start, run.duration));
}

void SampleTable::ReadChunkRuns() {
  std::deque<ChunkRun> runs;
  RowsOf(stsc_).ForEachRow(RowCountOf(stsc_), 12, [&](Fields& row) {
    ChunkRun run{0, row.U32() - 1, row.U32(), row.U32()};
    if (runs.empty() ? run.first_chunk != 0 : run.first_chunk < runs.back().first_chunk)
      Fail(KILN_ERROR_CORRUPT, "the table stsc is out of order");
    if (!runs.empty()) {
      const ChunkRun& last = runs.back();
      run.first_sample =
          last.first_sample + uint64_t{run.first_chunk - last.first_chunk} * last.samples_each;
    }
    runs.push_back(run);
  });
  if (runs.empty()) Fail(KILN_ERROR_CORRUPT, "a track has samples but no chunks");
  chunk_runs_ = std::move(runs);
}

const SampleTable::FragmentChunk& SampleTable::FragmentOf(uint64_t sample) const {
  return LastUpTo(fragments_, sample, &Chunk::first);
}

Chunk SampleTable::ChunkOf(uint64_t sample) {
  if (sample >= indexed_) return static_cast<const Chunk&>(FragmentOf(sample));
  if (chunk_runs_.empty()) ReadChunkRuns();
  const ChunkRun& run = LastUpTo(chunk_runs_, sample, &ChunkRun::first_sample);
  const uint64_t within = (sample - run.first_sample) / std::max(run.samples_each, 1U);
  if (run.samples_each == 0 || run.first_chunk + within >= chunk_offsets_.size())
    Fail(KILN_ERROR_CORRUPT, "the index has no place for sample ", sample, " of a track");
  const uint64_t first = run.first_sample + within * run.samples_each;
  return {first, std::min<uint64_t>(run.samples_each, indexed_ - first),
          std::min(chunk_offsets_.At(run.first_chunk + within), Source::kEndless), run.description};
}

uint64_t SampleTable::BytesOf(uint64_t first, uint64_t end) {
  if (first == end) return 0;
  if (first < indexed_)
    return std::min(common_size_ != 0 ? (end - first) * common_size_ : sizes_.Sum(first, end),
                    Source::kEndless);
  const FragmentChunk& chunk = FragmentOf(first);
  if (chunk.ends.empty()) return std::min((end - first) * chunk.usual_size, Source::kEndless);
  const auto end_of = [&](uint64_t after) {
    return after == chunk.first ? 0 : chunk.ends[static_cast<size_t>(after - chunk.first - 1)];
  };
  return end_of(end) - end_of(first);
}

}  // namespace kiln::movie
