#include "movie/quicktime/timecode_track.hpp"

#include <numeric>

#include "movie/quicktime/tags.hpp"

namespace kiln::movie {
namespace {

// A description's flags.
constexpr uint32_t kDropsFrames = 1;
constexpr uint32_t kWrapsAtMidnight = 2;
constexpr uint32_t kIsCounter = 8;
constexpr size_t kExtensionsAt = 26;

constexpr size_t kMaxRuns = 1 << 16;

std::optional<Counting> ReadCounting(const Atom& description) {
  Fields fields = description.Load();
  const uint32_t flags = fields.Skip(12).U32();
  uint64_t numerator = fields.U32();
  uint64_t denominator = fields.U32();
  const uint8_t labels_per_second = fields.U8();
  if (numerator == 0 || denominator == 0 || (flags & kIsCounter) != 0) return std::nullopt;
  // Some cameras state the video's rate of 60 beside labels that count 30.
  const int64_t stated = Rescale(1, denominator, numerator);
  if (labels_per_second != 0 && stated > labels_per_second && stated % labels_per_second == 0)
    denominator *= stated / labels_per_second;
  const uint64_t common = std::gcd(numerator, denominator);
  Counting counting{
      {static_cast<uint32_t>(numerator / common), static_cast<uint32_t>(denominator / common)},
      (flags & kDropsFrames) != 0};
  if (!counting.IsPossible()) counting.drops_frames = false;
  return counting.IsPossible() ? std::optional(counting) : std::nullopt;
}

// Runs that start in order, in one track's ticks.
class Runs {
 public:
  Runs(uint32_t ticks_per_second, int64_t slack) : ticks_(ticks_per_second), slack_(slack) {}

  [[nodiscard]] const std::vector<TimecodeRun>& list() const { return runs_; }

  [[nodiscard]] bool IsContinuedBy(const TimecodeRun& run) const {
    if (runs_.empty()) return false;
    const TimecodeRun expected = runs_.back().From(run.start, ticks_, slack_);
    const TimecodeRun actual = run.From(run.start, ticks_, slack_);
    return expected.number == actual.number && std::abs(expected.lead - actual.lead) <= slack_;
  }

  void Add(const TimecodeRun& run) {
    if (!runs_.empty() && run.start <= runs_.back().start) return;
    if (!IsContinuedBy(run)) runs_.push_back(run.From(run.start, ticks_, slack_));
  }

  // Adds the part of other runs that an edit shows.
  void Add(const Runs& others, const Edit& edit) {
    const std::vector<TimecodeRun>& all = others.runs_;
    auto run = std::ranges::upper_bound(all, edit.media_start, {}, &TimecodeRun::start);
    if (run != all.begin()) --run;
    for (bool is_first = true;
         run != all.end() && (is_first || run->start < edit.media_start + edit.length);
         ++run, is_first = false) {
      if (++steps_ > 4 * kMaxRuns) Fail(KILN_ERROR_OVER_LIMIT, "the timecode has too many jumps");
      TimecodeRun shown = is_first ? run->From(edit.media_start, ticks_, slack_) : *run;
      shown.start = Bounded(shown.start + edit.start - edit.media_start);
      Add(shown);
    }
  }

 private:
  uint32_t ticks_;
  int64_t slack_;
  size_t steps_ = 0;
  std::vector<TimecodeRun> runs_;
};

// Some recorders write a sample for every frame, all over the file. So this reads samples at
// doubling steps for as long as they count on, and only looks closer where they do not.
void ReadSamples(Track& track, const Counting& counting, uint32_t ticks, Runs& runs) {
  SampleTable& table = *track.samples;
  const auto run_at = [&](uint64_t sample) {
    const Chunk chunk = table.ChunkOf(sample);
    Fields number(track.atom.source().Load(chunk.offset + table.BytesOf(chunk.first, sample), 4));
    if (number.left() < 4) Fail(KILN_ERROR_CORRUPT, "the file is cut off before its timecode");
    return TimecodeRun{counting, number.I32(),
                       Rescale(table.TimeOf(sample).start, track.ticks, ticks), 0};
  };
  runs.Add(run_at(0));
  for (uint64_t last = 0, step = 1, reads = 0; last + 1 < table.count() && ++reads < kMaxRuns;) {
    const uint64_t next = std::min(last + step, table.count() - 1);
    const TimecodeRun run = run_at(next);
    const bool continues = runs.IsContinuedBy(run);
    if (continues || next == last + 1) {
      runs.Add(run);
      last = next;
    }
    step = continues ? std::min(2 * step, table.count()) : 1;
  }
}

std::vector<TimecodeRun> ReadRuns(Track& track, const Counting& counting,
                                  const ShownSamples& frames, const Labels& labels) {
  const uint32_t ticks = labels.info.ticks_per_second;
  const Runs empty(ticks, SlackFor(labels.stream, counting, ticks));
  Runs of_samples = empty;
  try {
    ReadSamples(track, counting, ticks, of_samples);
  } catch (const Failure& failure) {
    if (!IsFilesFault(failure)) throw;
  }

  std::vector<Edit> edits = track.Edits(ticks);
  if (edits.empty()) return {};
  // FFmpeg does not delay the timecode when it delays the video.
  const int64_t delay = edits.front().start == 0 ? frames.At(0).time.start : 0;
  Runs of_movie = empty;
  for (Edit& edit : edits) {
    edit.start += delay;
    of_movie.Add(of_samples, edit);
  }
  Runs of_frames = empty;
  for (const ShownSamples::Span& span : frames.spans()) {
    const int64_t start = frames.At(span.first_index).time.start;
    of_frames.Add(of_movie, {start, start + span.early, span.edit.length});
  }
  return of_frames.list();
}

}  // namespace

void ReadTimecode(Track& track, const ShownSamples& frames, Labels& labels) {
  const Atom& description = track.descriptions.front();
  labels.info.reel = labels.Keep(ReadShortText(description.After(kExtensionsAt).Find("name")));
  const std::optional<Counting> counting = ReadCounting(description);
  if (!counting || track.samples->count() == 0 || frames.count() == 0) return;
  for (const TimecodeRun& run : ReadRuns(track, *counting, frames, labels))
    labels.timecodes.push_back(run.ToTimecode());
}

TimecodeSamples::TimecodeSamples(const Labels& labels, int64_t start, int64_t end)
    : counting(TimecodeRun::Of(labels.timecodes.front(), labels.stream).counting) {
  const kiln_movie_info info = labels.View();
  for (const kiln_timecode& next : labels.timecodes) {
    if (&next == labels.timecodes.data() || next.start <= start || next.start >= end) continue;
    Add(TimecodeAt(info, start), next.start, info.ticks_per_second);
    start = next.start;
  }
  Add(TimecodeAt(info, start), end, info.ticks_per_second);
}

// A run that starts within a label has its sample start earlier, and an edit pass over the lead.
void TimecodeSamples::Add(const TimecodeRun& run, int64_t end, uint32_t ticks_per_second) {
  if (edits.empty() || run.lead != 0) edits.push_back({run.start, media_end_ + run.lead, 0});
  edits.back().length += end - run.start;
  // A sample's duration has 31 bits, so a long film needs several.
  const int64_t length = run.lead + end - run.start;
  const int64_t step = std::max<int64_t>(
      RescaleDown(INT32_MAX - 1, uint64_t{counting.rate.denominator} * ticks_per_second,
                  counting.rate.numerator),
      1);
  for (int64_t label = 0, done = 0; done < length; label += step) {
    const int64_t next =
        std::clamp(counting.rate.TicksFor(label + step, ticks_per_second), done + 1, length);
    numbers.U32(counting.Wrapped(run.number + label));
    durations.push_back(static_cast<uint32_t>(next - done));
    done = next;
  }
  media_end_ += length;
}

void WriteTimecodeDescription(const Counting& counting, std::string_view reel, AtomWriter& out) {
  out.Add("tmcd", [&] {
    out.U64(1);  // The data reference.
    out.U32(0, kWrapsAtMidnight | (counting.drops_frames ? kDropsFrames : 0),
            counting.rate.numerator, counting.rate.denominator);
    out.U8(counting.labels_per_second(), 0);
    if (reel.empty()) {
      out.U16(0);
    } else {
      out.Add("name", [&] { WriteShortText(reel, out); });
    }
  });
}

// It says how to draw the labels, which players no longer do.
void WriteTimecodeHeader(AtomWriter& out) {
  out.Add("gmhd", [&] {
    out.Add("gmin", [&] { out.U16(0, 0, 0x40, 0x8000, 0x8000, 0x8000, 0, 0); });
    out.Add("tmcd", [&] {
      out.Add("tcmi", [&] {
        out.U16(0, 0, 0, 0, 12, 0, 0xFFFF, 0xFFFF, 0xFFFF, 0, 0, 0);
        out.U8(0);
      });
    });
  });
}

}  // namespace kiln::movie
