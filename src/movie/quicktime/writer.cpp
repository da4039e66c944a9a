// A movie is written half a second at a time: its frames as they come, then the sound that has
// gathered meanwhile, and then the index of that fragment. Each is one chunk of the finished movie.

#include "movie/quicktime/writer.hpp"

#include <utility>

#include "movie/quicktime/index_writer.hpp"
#include "movie/quicktime/recording_file.hpp"

namespace kiln::movie {
namespace {

constexpr size_t kMostFramesAFragment = 64;
// Of a `moof` atom: its own header, each track's, and each sample's row.
constexpr size_t kFragmentBytes = 24;
constexpr size_t kPartBytes = 72;
constexpr size_t kRowBytes = 8;

uint32_t CheckedDuration(int64_t ticks) {
  if (ticks > INT32_MAX)
    Fail(KILN_ERROR_OVER_LIMIT, "a frame lasts for ", ticks, " ticks, which is over 31 bits");
  return static_cast<uint32_t>(ticks);
}

class QuickTimeWriter final : public Writer {
 public:
  QuickTimeWriter(Sink& sink, const Labels& labels)
      : labels_(labels), file_(sink), waiting_sound_(labels.sound.size()) {
    for (const kiln_sound_track& track : labels.sound)
      movie_.sound.push_back({.common_size = BytesOf(track.format) * track.channels});
  }

  void Write(Bytes frame, kiln_frame_time time) override {
    WrittenSamples& video = movie_.video;
    const uint32_t duration = CheckedDuration(time.duration);
    // A frame is shown until the next one starts.
    const uint32_t last_duration = video.count != 0 ? CheckedDuration(time.start - last_start_) : 0;
    if (file_.end() == 0) Start(time);
    if (frames_.samples.size() == kMostFramesAFragment) EndFragment();
    if (frames_.samples.empty()) {
      BeginFragment();
      frames_ = {1, file_.end(), time.start};
    }
    file_.Append(frame);

    if (video.count++ == 0) movie_.start = time.start;
    if (last_duration != 0) video.ReplaceLastDuration(last_duration);
    video.AddDuration(duration);
    video.sizes.push_back(static_cast<uint32_t>(frame.size()));
    if (frames_.samples.empty()) {
      video.chunks.push_back({frames_.offset, 0});
    } else {
      frames_.samples.back().duration = last_duration;
    }
    ++video.chunks.back().samples;
    frames_.samples.push_back({duration, video.sizes.back()});
    last_start_ = time.start;
    // The first frame has a fragment to itself, so that the recording opens from the start.
    if (video.count == 1 ||
        2 * (time.start + duration - frames_.start) >= labels_.info.ticks_per_second)
      EndFragment();
  }

  void WriteSound(uint32_t track, Bytes samples) override {
    std::vector<uint8_t>& waiting = waiting_sound_[track];
    waiting.insert(waiting.end(), samples.begin(), samples.end());
    if (movie_.video.count != 0 && waiting.size() >= BytesASecond(track)) EndFragment();
  }

  void Finish() override {
    try {
      EndFragment();
    } catch (const Failure&) {
      // On a full disk the index matters more than the last of the sound.
      WriteFinalIndex();
      throw;
    }
    WriteFinalIndex();
  }

 private:
  [[nodiscard]] size_t BytesASecond(size_t track) const {
    const size_t sample_bytes = movie_.sound[track].common_size;
    return sample_bytes *
           std::min<size_t>(labels_.sound[track].sample_rate, (size_t{1} << 28) / sample_bytes);
  }

  // The timecode is known already, so the provisional index has its samples, and they precede it.
  void Start(kiln_frame_time first) {
    if (!labels_.timecodes.empty()) {
      const int64_t last_jump = std::max(first.start, Bounded(labels_.timecodes.back().start));
      const int64_t week = int64_t{7} * 24 * 3600 * labels_.info.ticks_per_second;
      movie_.timecode.emplace(labels_, first.start,
                              std::min(last_jump, first.start + week) + first.duration);
      movie_.timecode_offset = RecordingFile::kFirstSamplesOffset;
    }
    AtomWriter index;
    WriteIndex(labels_, movie_, true, index);
    file_.Start(movie_.timecode ? movie_.timecode->numbers.bytes() : Bytes(), index.bytes());
  }

  void BeginFragment() {
    file_.BeginFragment(kFragmentBytes + kPartBytes + kRowBytes * kMostFramesAFragment +
                        (kPartBytes + kRowBytes) * movie_.sound.size());
  }

  // Up to a second of each track.
  void AppendSound(std::vector<FragmentPart>& parts) {
    for (size_t i = 0; i < waiting_sound_.size(); ++i) {
      std::vector<uint8_t>& waiting = waiting_sound_[i];
      WrittenSamples& written = movie_.sound[i];
      const Bytes bytes = Bytes(waiting).subspan(
          sound_done_[i], std::min(waiting.size() - sound_done_[i], BytesASecond(i)));
      if (bytes.empty()) continue;
      const auto count = static_cast<uint32_t>(bytes.size() / written.common_size);
      const uint64_t offset = file_.end();
      file_.Append(bytes);
      parts.push_back({static_cast<uint32_t>(i + 2),
                       offset,
                       written.length,
                       {{count, static_cast<uint32_t>(bytes.size())}}});
      written.chunks.push_back({offset, count});
      written.count += count;
      written.AddDuration(1, count);
      sound_done_[i] += bytes.size();
      if (sound_done_[i] < waiting.size()) continue;
      waiting.clear();
      sound_done_[i] = 0;
    }
  }

  void Publish(const std::vector<FragmentPart>& parts) {
    if (parts.empty()) return;
    AtomWriter moof;
    WriteFragment(++fragment_count_, parts, moof);
    file_.EndFragment(moof.bytes());
  }

  void EndFragment() {
    const auto has_sound = [&] {
      return !std::ranges::all_of(waiting_sound_, &std::vector<uint8_t>::empty);
    };
    while (!frames_.samples.empty() || has_sound()) {
      std::vector<FragmentPart> parts;
      if (frames_.samples.empty()) {
        BeginFragment();
      } else {
        parts.push_back(std::exchange(frames_, {}));
      }
      try {
        AppendSound(parts);
      } catch (const Failure&) {
        Publish(parts);
        throw;
      }
      Publish(parts);
    }
  }

  // Its samples stay at the start where they can, since there they outlive the loss of the end.
  void CompleteTimecode() {
    const AtomWriter written = std::move(movie_.timecode->numbers);
    movie_.timecode.emplace(labels_, movie_.start, movie_.start + movie_.video.length);
    if (std::ranges::equal(movie_.timecode->numbers.bytes(), written.bytes())) return;
    movie_.timecode_offset = file_.end();
    file_.Append(movie_.timecode->numbers.bytes());
  }

  void WriteFinalIndex() {
    if (movie_.timecode) CompleteTimecode();
    AtomWriter index;
    WriteIndex(labels_, movie_, false, index);
    file_.Finish(index.bytes());
  }

  const Labels& labels_;
  RecordingFile file_;
  WrittenMovie movie_;
  int64_t last_start_ = 0;
  FragmentPart frames_{};  // Those that no fragment lists yet.
  std::vector<std::vector<uint8_t>> waiting_sound_;
  std::vector<size_t> sound_done_ = std::vector<size_t>(waiting_sound_.size());  // Of what waits.
  uint32_t fragment_count_ = 0;
};

}  // namespace

std::unique_ptr<Writer> WriteQuickTime(Sink& sink, const Labels& labels) {
  return std::make_unique<QuickTimeWriter>(sink, labels);
}

}  // namespace kiln::movie
