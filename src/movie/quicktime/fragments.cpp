#include "movie/quicktime/fragments.hpp"

#include <bit>

#include "base/error.hpp"
#include "movie/time.hpp"

namespace kiln::movie {
namespace {

// Sets what all runs of a track's fragment share, and returns the track's id.
uint32_t ReadHeader(const Atom& traf, const std::map<uint32_t, FragmentRun>& defaults,
                    uint64_t fragment_offset, uint64_t last_end, FragmentRun& run) {
  Fields header = traf.Find("tfhd").Load();
  const uint32_t flags = header.U32();
  const uint32_t id = header.U32();
  if (const auto found = defaults.find(id); found != defaults.end()) run = found->second;
  run.offset = (flags & kBaseIsFragment) != 0 ? fragment_offset : last_end;
  if ((flags & kHasBaseOffset) != 0) run.offset = std::min(header.Next(8), Source::kEndless);
  if ((flags & kHasDescription) != 0) run.description = header.U32();
  if ((flags & kHasUsualDuration) != 0) run.usual.duration = header.U32();
  if ((flags & kHasUsualSize) != 0) run.usual.size = header.U32();
  if (const Atom tfdt = traf.Find("tfdt")) {
    Fields time = tfdt.Load();
    const size_t width = time.U32() >> 24 == 1 ? 8 : 4;
    run.start = static_cast<int64_t>(std::min<uint64_t>(time.Next(width), kForever));
  }
  return id;
}

// `run` starts where the last one ended, and has the defaults.
FragmentRun ReadRun(const Atom& trun, uint64_t base, FragmentRun run) {
  Fields head = trun.Load(12);
  const uint32_t flags = head.U32();
  run.count = head.U32();
  if ((flags & kHasDataOffset) != 0) run.offset = std::min(base + head.I32(), Source::kEndless);
  const Atom rows = trun.After(8 + 4 * std::popcount(flags & (kHasDataOffset | kHasFirstFlags)));
  const size_t unused_bytes = size_t{4} * std::popcount(flags & kHasFlagsAndDelays);
  const size_t row_bytes =
      unused_bytes + size_t{4} * std::popcount(flags & (kHasDurations | kHasSizes));
  if (row_bytes == 0) {
    if (run.count > trun.source().size() || (run.count != 0 && run.usual.size == 0))
      Fail(KILN_ERROR_CORRUPT, "a fragment claims ", run.count,
           " samples that the file cannot hold");
    return run;
  }
  rows.ForEachRow(run.count, row_bytes, [&](Fields& row) {
    run.rows.push_back({(flags & kHasDurations) != 0 ? row.U32() : run.usual.duration,
                        (flags & kHasSizes) != 0 ? row.U32() : run.usual.size});
    row.Skip(unused_bytes);
  });
  return run;
}

}  // namespace

FragmentReader::FragmentReader(const Atom& mvex) {
  mvex.ForEachChild([&](const Atom& child) {
    if (child.type() != "trex") return;
    Fields fields = child.Load();
    const uint32_t id = fields.Skip(kVersionBytes).U32();
    defaults_[id] = {.description = fields.U32(), .usual = {fields.U32(), fields.U32()}};
  });
}

std::vector<std::pair<uint32_t, FragmentRun>> FragmentReader::Read(const Atom& moof) const {
  std::vector<std::pair<uint32_t, FragmentRun>> runs;
  uint64_t last_end = moof.offset();
  moof.ForEachChild([&](const Atom& traf) {
    if (traf.type() != "traf") return;
    FragmentRun next{.description = 1};
    const uint32_t id = ReadHeader(traf, defaults_, moof.offset(), last_end, next);
    const uint64_t base = next.offset;
    traf.ForEachChild([&](const Atom& trun) {
      if (trun.type() != "trun") return;
      const FragmentRun& run = runs.emplace_back(id, ReadRun(trun, base, next)).second;
      last_end = next.offset =
          std::min(run.offset + std::min(run.Bytes(), Source::kEndless), Source::kEndless);
      if (run.count != 0) next.start.reset();
    });
  });
  return runs;
}

}  // namespace kiln::movie
