#include "movie/quicktime/track.hpp"

#include "base/math.hpp"
#include "movie/time.hpp"

namespace kiln::movie {
namespace {

constexpr size_t kMaxDescriptions = 1024;
constexpr uint32_t kMaxEdits = 1 << 16;
constexpr uint32_t kNormalSpeed = 1 << 16;

// Version 1 of an atom has 64-bit dates and durations.
size_t ReadTimeWidth(Fields& fields) { return fields.U32() >> 24 == 1 ? 8 : 4; }

}  // namespace

uint32_t TicksOf(Fields& header) {
  const size_t width = ReadTimeWidth(header);
  const uint32_t ticks = header.Skip(2 * width).U32();
  header.Skip(width);
  return std::max(ticks, 1U);
}

Track::Track(const Atom& trak, uint32_t movie_ticks) : atom(trak), movie_ticks_(movie_ticks) {
  Fields header = trak.Find("tkhd").Load();
  const uint32_t version_and_flags = header.U32();
  const size_t time_width = version_and_flags >> 24 == 1 ? 8 : 4;
  is_enabled = (version_and_flags & 1) != 0;
  id = header.Skip(2 * time_width).U32();
  header.Skip(4 + time_width + 16);
  matrix = {header.I32(), header.I32(), header.Skip(4).I32(), header.I32()};
  width = header.Skip(16).U32();
  height = header.U32();

  const Atom mdia = trak.Find("mdia");
  Fields media = mdia.Find("mdhd").Load();
  ticks = TicksOf(media);
  language = media.U16();
  kind = mdia.Find("hdlr").Load().Skip(8).Letters(4);
  minf = mdia.Find("minf");
  const Atom stsd = minf.Find("stbl").Find("stsd");
  const uint32_t count = stsd.Load(8).Skip(kVersionBytes).U32();
  stsd.After(8).ForEachChild([&](const Atom& description) {
    if (descriptions.size() < std::min<size_t>(count, kMaxDescriptions))
      descriptions.push_back(description);
  });
}

bool Track::IsSelfContained() const {
  bool is_here = true;
  minf.Find("dinf").Find("dref").After(8).ForEachChild([&](const Atom& reference) {
    // Flag 1 means this file, and a reference that names nothing can mean no other.
    is_here = is_here && ((reference.Load(4).U32() & 1) != 0 || reference.size() <= kVersionBytes);
  });
  return is_here;
}

void Track::ReadTables() {
  ReadEditList();
  samples.emplace(minf.Find("stbl"));
}

bool Track::TryReadTables() {
  try {
    ReadTables();
    return true;
  } catch (const Failure& failure) {
    if (!IsFilesFault(failure)) throw;
    return false;
  }
}

void Track::ReadEditList() {
  const Atom elst = atom.Find("edts").Find("elst");
  Fields head = elst.Load(8);
  const size_t time_width = ReadTimeWidth(head);
  const uint32_t count = head.U32();
  elst.After(8).CheckRows(count, 2 * time_width + 4);
  if (count > kMaxEdits) Fail(KILN_ERROR_OVER_LIMIT, "a track has over ", kMaxEdits, " edits");
  // Frames of an intra codec are not reordered, but a remuxer may still delay them all alike.
  const int32_t delay = minf.Find("stbl").Find("ctts").Load(16).Skip(12).I32();

  elst.After(8).ForEachRow(count, 2 * time_width + 4, [&](Fields& row) {
    const auto duration = static_cast<int64_t>(std::min<uint64_t>(row.Next(time_width), kForever));
    const int64_t start = time_width == 8 ? static_cast<int64_t>(row.Next(8)) : row.I32();
    // Some writers store a speed of 0 or 1 for the normal one.
    if (!IsOneOf(row.U32(), {kNormalSpeed, 0, 1}) && start >= 0)
      Fail(KILN_ERROR_UNSUPPORTED, "an edit list changes the speed; export the movie flattened");
    edit_list_.push_back({duration, start < 0 ? -1 : std::max<int64_t>(Bounded(start) - delay, 0)});
  });
}

int64_t Track::EditRounding(uint32_t ticks_per_second) const {
  return DivCeil<int64_t>(ticks_per_second, movie_ticks_);
}

std::vector<Edit> Track::Edits(uint32_t ticks_per_second) const {
  const int64_t media_end = Rescale(samples->end_time(), ticks, ticks_per_second);
  if (edit_list_.empty()) return {{0, 0, media_end}};
  std::vector<Edit> edits;
  int64_t elapsed = 0;
  for (const ListedEdit& listed : edit_list_) {
    const int64_t start = Rescale(elapsed, movie_ticks_, ticks_per_second);
    elapsed = Bounded(elapsed + listed.duration);
    if (listed.media_start < 0) continue;
    const int64_t media_start = Rescale(listed.media_start, ticks, ticks_per_second);
    const int64_t available = media_end - media_start;
    int64_t length = std::min(Rescale(elapsed, movie_ticks_, ticks_per_second) - start, available);
    // The last edit runs to the end if it misses that only by rounding, or, as in fragmented
    // movies, states no duration.
    if (&listed == &edit_list_.back() &&
        (listed.duration == 0 || available - length < EditRounding(ticks_per_second)))
      length = available;
    if (length > 0) edits.push_back({start, media_start, length});
  }
  return edits;
}

}  // namespace kiln::movie
