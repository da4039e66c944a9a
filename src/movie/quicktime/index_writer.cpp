#include "movie/quicktime/index_writer.hpp"

#include "movie/quicktime/fragments.hpp"
#include "movie/quicktime/sound_description.hpp"
#include "movie/quicktime/tags.hpp"
#include "movie/quicktime/text.hpp"
#include "movie/quicktime/video_description.hpp"

namespace kiln::movie {
namespace {

constexpr uint32_t kFixedOne = 1 << 16;
constexpr uint16_t kFullVolume = 1 << 8;

// Sound is listed by the instant, unless 31 bits cannot count those. Then each chunk is a sample.
WrittenSamples ByChunks(const WrittenSamples& instants) {
  WrittenSamples samples{.count = instants.chunks.size()};
  for (const auto& [offset, count] : instants.chunks) {
    samples.sizes.push_back(count * instants.common_size);
    samples.AddDuration(count);
    samples.chunks.push_back({offset, 1});
  }
  return samples;
}

void WriteChunks(const std::deque<WrittenSamples::Chunk>& chunks, AtomWriter& out) {
  AtomWriter runs;
  for (size_t i = 0; i < chunks.size(); ++i) {
    if (i == 0 || chunks[i].samples != chunks[i - 1].samples) runs.U32(i + 1, chunks[i].samples, 1);
  }
  out.Add("stsc", [&] {
    out.U32(0, runs.bytes().size() / 12);
    out.Append(runs.bytes());
  });
}

void WriteTables(const WrittenSamples& samples, AtomWriter& out) {
  out.Add("stts", [&] {
    out.U32(0, samples.durations.size());
    for (const auto& [count, duration] : samples.durations) out.U32(count, duration);
  });
  WriteChunks(samples.chunks, out);
  out.Add("stsz", [&] {
    out.U32(0, samples.count != 0 ? samples.common_size : 0, samples.count);
    for (const uint32_t size : samples.sizes) out.U32(size);
  });
  const bool is_wide = !samples.chunks.empty() && samples.chunks.back().offset > UINT32_MAX;
  out.Add(is_wide ? "co64" : "stco", [&] {
    out.U32(0, samples.chunks.size());
    for (const WrittenSamples::Chunk& chunk : samples.chunks)
      out.Put(chunk.offset, is_wide ? 8 : 4);
  });
}

// What differs between the kinds of track.
struct TrackPlan {
  std::string_view kind;
  std::string_view handler_name;
  uint32_t ticks;
  const WrittenSamples& samples;
  int64_t end;  // In the movie's ticks, as are the edits.
  std::vector<Edit> edits;
  FunctionRef<void()> write_header;
  FunctionRef<void()> write_description;
  const char* language = "\0\0\0";
  const char* title = "";
  bool is_enabled = true;
};

class IndexWriter {
 public:
  IndexWriter(const Labels& labels, const WrittenMovie& movie, AtomWriter& out)
      : labels_(labels),
        movie_(movie),
        out_(out),
        ticks_(labels.info.ticks_per_second),
        created_(CreationTimeOf(labels)),
        track_count_(1 + movie.sound.size() + (movie.timecode ? 1 : 0)) {}

  void Write(bool awaits_fragments) {
    out_.Add("moov", [&] {
      WriteMovieHeader();
      WriteVideo();
      for (size_t i = 0; i < movie_.sound.size(); ++i)
        WriteSound(labels_.sound[i], movie_.sound[i]);
      if (movie_.timecode) WriteTimecode(*movie_.timecode);
      WriteTags(labels_, out_);
      if (!awaits_fragments) return;
      out_.Add("mvex", [&] {
        for (size_t id = 1; id <= track_count_; ++id)
          out_.Add("trex", [&] { out_.U32(0, id, 1, 0, 0, 0); });
      });
    });
  }

 private:
  [[nodiscard]] int64_t VideoEnd() const {
    return movie_.video.count != 0 ? movie_.start + movie_.video.length : 0;
  }

  [[nodiscard]] int64_t SoundEnd(const kiln_sound_track& track,
                                 const WrittenSamples& samples) const {
    return -RescaleDown(-samples.length, track.sample_rate, ticks_);
  }

  // Writes the version, the flags and two dates, and returns the width of a duration.
  size_t WriteDates(uint32_t flags, int64_t duration) {
    const bool is_wide = duration > INT32_MAX || created_ > UINT32_MAX;
    out_.U32(flags | (is_wide ? 1 << 24 : 0));
    for (int i = 0; i < 2; ++i) out_.Put(created_, is_wide ? 8 : 4);
    return is_wide ? 8 : 4;
  }

  void WriteIdentity() { out_.U32(kFixedOne, 0, 0, 0, kFixedOne, 0, 0, 0, 1 << 30); }

  void WriteMovieHeader() {
    int64_t end = VideoEnd();
    for (size_t i = 0; i < movie_.sound.size(); ++i)
      end = std::max(end, SoundEnd(labels_.sound[i], movie_.sound[i]));
    out_.Add("mvhd", [&] {
      const size_t width = WriteDates(0, end);
      out_.U32(ticks_);
      out_.Put(end, width);
      out_.U32(kFixedOne);
      out_.U16(kFullVolume, 0, 0, 0, 0, 0);
      WriteIdentity();
      out_.U32(0, 0, 0, 0, 0, 0, track_count_ + 1);
    });
  }

  void WriteVideo() {
    std::vector<Edit> edits;
    if (movie_.video.count != 0) edits.push_back({movie_.start, 0, movie_.video.length});
    WriteTrack({"vide", "Video", ticks_, movie_.video, VideoEnd(), edits,
                [&] { WriteVideoHeader(labels_, out_); },
                [&] { WriteVideoDescription(labels_, out_); }, labels_.info.language,
                labels_.info.title});
  }

  // It has no edit list, since the movie's ticks could not give its length to the sample.
  void WriteSound(const kiln_sound_track& track, const WrittenSamples& instants) {
    const WrittenSamples chunks =
        instants.count > INT32_MAX ? ByChunks(instants) : WrittenSamples();
    WriteTrack({"soun",
                "Sound",
                track.sample_rate,
                chunks.count != 0 ? chunks : instants,
                SoundEnd(track, instants),
                {},
                [&] { out_.Add("smhd", [&] { out_.U32(0, 0); }); },
                [&] { WriteSoundDescription(track, out_); },
                track.language,
                track.title,
                track.is_disabled == 0});
  }

  void WriteTimecode(const TimecodeSamples& timecode) {
    WrittenSamples samples{.count = timecode.durations.size(), .common_size = 4};
    for (const uint32_t duration : timecode.durations) samples.AddDuration(duration);
    samples.chunks.push_back({movie_.timecode_offset, static_cast<uint32_t>(samples.count)});
    WriteTrack({"tmcd", "Timecode", ticks_, samples,
                timecode.edits.back().start + timecode.edits.back().length, timecode.edits,
                [&] { WriteTimecodeHeader(out_); },
                [&] { WriteTimecodeDescription(timecode.counting, labels_.info.reel, out_); }});
  }

  void WriteTrack(const TrackPlan& track) {
    out_.Add("trak", [&] {
      WriteTrackHeader(track);
      if (!track.edits.empty()) out_.Add("edts", [&] { WriteEdits(track.edits); });
      if (track.kind == "vide" && movie_.timecode)
        out_.Add("tref", [&] { out_.Add("tmcd", [&] { out_.U32(track_count_); }); });
      out_.Add("mdia", [&] { WriteMedia(track); });
      WriteTitle(track.title, out_);
    });
  }

  void WriteTrackHeader(const TrackPlan& track) {
    constexpr uint32_t kIsInUse = 14;
    out_.Add("tkhd", [&] {
      const size_t width = WriteDates(kIsInUse | (track.is_enabled ? 1 : 0), track.end);
      out_.U32(++last_id_, 0);
      out_.Put(track.end, width);
      out_.U16(0, 0, 0, 0, 0, 0, track.kind == "soun" ? kFullVolume : 0, 0);
      if (track.kind == "vide") {
        WritePlacement(labels_, out_);
      } else {
        WriteIdentity();
        out_.U32(0, 0);
      }
    });
  }

  // Only the first edit can have a gap before it.
  void WriteEdits(std::vector<Edit> edits) {
    if (edits.front().start > 0) edits.insert(edits.begin(), {0, -1, edits.front().start});
    const bool is_wide = std::ranges::any_of(edits, [](const Edit& edit) {
      return std::max(edit.length, edit.media_start) > INT32_MAX;
    });
    out_.Add("elst", [&] {
      out_.U32(is_wide ? 1 << 24 : 0, edits.size());
      for (const Edit& edit : edits) {
        for (const int64_t time : {edit.length, edit.media_start}) out_.Put(time, is_wide ? 8 : 4);
        out_.U32(kFixedOne);
      }
    });
  }

  void WriteHandler(std::string_view role, std::string_view kind, std::string_view name) {
    out_.Add("hdlr", [&] {
      out_.U32(0);
      out_.Letters(role);
      out_.Letters(kind);
      out_.U32(0, 0, 0);
      out_.U8(name.size());
      out_.Letters(name);
    });
  }

  void WriteMedia(const TrackPlan& track) {
    out_.Add("mdhd", [&] {
      const size_t width = WriteDates(0, track.samples.length);
      out_.U32(track.ticks);
      out_.Put(track.samples.length, width);
      out_.U16(LanguageCode({track.language, 3}), 0);
    });
    WriteHandler("mhlr", track.kind, track.handler_name);
    out_.Add("minf", [&] {
      track.write_header();
      WriteHandler("dhlr", "alis", "Data");
      out_.Add("dinf", [&] {
        out_.Add("dref", [&] {
          out_.U32(0, 1);
          out_.Add("alis", [&] { out_.U32(1); });  // The samples are in this file.
        });
      });
      out_.Add("stbl", [&] {
        out_.Add("stsd", [&] {
          out_.U32(0, 1);
          track.write_description();
        });
        WriteTables(track.samples, out_);
      });
    });
  }

  const Labels& labels_;
  const WrittenMovie& movie_;
  AtomWriter& out_;
  uint32_t ticks_;
  uint64_t created_;
  size_t track_count_;
  uint32_t last_id_ = 0;
};

}  // namespace

void WrittenSamples::AddDuration(uint32_t duration, uint32_t samples) {
  if (durations.empty() || durations.back().duration != duration)
    durations.push_back({0, duration});
  durations.back().count += samples;
  length += int64_t{duration} * samples;
}

void WrittenSamples::ReplaceLastDuration(uint32_t duration) {
  length -= durations.back().duration;
  if (--durations.back().count == 0) durations.pop_back();
  AddDuration(duration);
}

void WriteIndex(const Labels& labels, const WrittenMovie& movie, bool awaits_fragments,
                AtomWriter& out) {
  IndexWriter(labels, movie, out).Write(awaits_fragments);
}

void WriteFragment(uint32_t number, std::span<const FragmentPart> parts, AtomWriter& out) {
  out.Add("moof", [&] {
    out.Add("mfhd", [&] { out.U32(0, number); });
    for (const FragmentPart& part : parts) {
      out.Add("traf", [&] {
        out.Add("tfhd", [&] {
          out.U32(kHasBaseOffset, part.track_id);
          out.U64(part.offset);
        });
        out.Add("tfdt", [&] {
          out.U32(1 << 24);
          out.U64(part.start);
        });
        out.Add("trun", [&] {
          out.U32(kHasDataOffset | kHasDurations | kHasSizes, part.samples.size(), 0);
          for (const auto& [duration, size] : part.samples) out.U32(duration, size);
        });
      });
    }
  });
}

}  // namespace kiln::movie
