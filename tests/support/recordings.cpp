#include "support/recordings.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "support/coding.hpp"

namespace kiln::test {
namespace {

class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}
  uint32_t Below(uint32_t limit) { return random_() % limit; }
  template <class T>
  T Among(std::initializer_list<T> values) {
    return values.begin()[Below(values.size())];
  }

 private:
  std::mt19937 random_;
};

const Context& SharedContext() {
  static const Context kContext({.threads = 1});
  return kContext;
}

kiln_movie_info AnyPlainLabels(Dice& dice) {
  static constexpr uint8_t kProfile[] = "an ICC profile";
  if (dice.Below(4) == 0) return {.log_curve = "", .reel = "", .title = ""};
  return {.is_mirrored = dice.Below(2),
          .rotation = dice.Among({0U, 90U, 180U, 270U, 33U}),
          .alpha_mode = static_cast<kiln_alpha_mode>(dice.Below(3)),
          .clean_aperture = {{29, 2}, {12, 1}, {-1, 2}, {1, 1}},
          .hdr = {{{13250, 34500}, {7500, 3000}, {34000, 16000}, {15635, 16450}},
                  10'000'000,
                  50,
                  1000,
                  400},
          .gamma = dice.Among({0.0, 2.4, 2.2}),
          .log_curve = "com.apple.rec2020.apple-log",
          .icc_profile = kProfile,
          .icc_profile_size = sizeof kProfile,
          .reel = "A001_é",
          .title = "Camera 東",
          .language = "fra"};
}

kiln_sound_track AnyTrack(Dice& dice, uint32_t sample_rate) {
  kiln_sound_track track{.format = static_cast<kiln_sound_format>(dice.Below(4)),
                         .sample_rate = sample_rate,
                         .channels = dice.Among({1U, 2U, 3U, 6U, 8U}),
                         .is_disabled = dice.Below(2),
                         .language = "deu",
                         .title = "Mix"};
  // Speakers in order, in any order, or unknown.
  const uint32_t kind = dice.Below(3);
  const std::span speakers(track.speakers, track.channels);
  if (kind == 0) std::iota(speakers.begin(), speakers.end(), 1);
  if (kind == 1) std::ranges::generate(speakers, [&] { return dice.Below(KILN_SPEAKER_LFE2 + 1); });
  return track;
}

}  // namespace

kiln_recorder_options WriteLog::options() {
  const auto write = [](void* opaque, uint64_t offset, const void* data, size_t size) {
    WriteLog& log = *static_cast<WriteLog*>(opaque);
    const auto* bytes = static_cast<const uint8_t*>(data);
    const auto fitting = static_cast<size_t>(
        std::min<uint64_t>(size, log.capacity - std::min(offset, log.capacity)));
    log.writes_.emplace_back(offset, Buffer(bytes, bytes + fitting));
    return fitting == size ? KILN_OK : KILN_ERROR_IO;
  };
  return {.write = write, .opaque = this};
}

Buffer WriteLog::StateAfter(size_t writes, size_t more_bytes) const {
  Buffer file;
  for (size_t i = 0; i < writes_.size() && i <= writes; ++i) {
    const auto& [offset, bytes] = writes_[i];
    if (offset > file.size()) throw std::runtime_error("a write starts past the end");
    const size_t size = i < writes              ? bytes.size()
                        : offset == file.size() ? std::min(more_bytes, bytes.size())
                                                : 0;
    file.resize(std::max<size_t>(file.size(), offset + size));
    std::copy_n(bytes.begin(), size, file.begin() + static_cast<ptrdiff_t>(offset));
  }
  return file;
}

AnyMovie::AnyMovie(uint32_t seed, uint32_t frame_count, uint32_t samples_a_frame)
    : container(seed % 10 == 3   ? KILN_CONTAINER_PWV1
                : seed % 10 == 7 ? KILN_CONTAINER_BARE_PRORES
                                 : KILN_CONTAINER_QUICKTIME) {
  Dice dice(seed);
  const auto [rate, per] =
      dice.Among<std::pair<uint32_t, uint32_t>>({{25, 1}, {30000, 1001}, {24000, 1001}, {60, 1}});
  Image image =
      MakeImage(dice.Among({KILN_FORMAT_YUV420P, KILN_FORMAT_RGBA}), 16, 16, Content::kScene, seed);
  stream = Fit({.codec = container == KILN_CONTAINER_PWV1 ? KILN_CODEC_PYROWAVE : KILN_CODEC_PRORES,
                .rate_numerator = rate,
                .rate_denominator = per,
                .aspect_numerator = dice.Among({1U, 10U}),
                .aspect_denominator = 11,
                .field_order = static_cast<kiln_field_order>(dice.Below(3))},
               image);
  Encoder encoder(SharedContext(), stream);
  const bool is_quicktime = container == KILN_CONTAINER_QUICKTIME;
  const bool is_variable = is_quicktime && dice.Below(3) == 0;
  const int64_t period = 4 * per;
  int64_t time = is_quicktime ? dice.Among({0, 0, 7}) * period : 0;
  for (uint32_t i = 0; i < frame_count; ++i) {
    frames.push_back(Encode(encoder, image, encoder.Describe().min_frame_size + dice.Below(60)));
    times.push_back({time, is_variable && i % 5 == 3 ? 3 * period : period});
    time += times.back().duration;
  }
  if (is_quicktime) plain = AnyPlainLabels(dice);
  plain.ticks_per_second = 4 * rate;
  if (!is_quicktime) return;

  const bool drops = rate == 30000;
  for (uint32_t i = 0; i < dice.Below(3) && i < frame_count; ++i) {
    kiln_timecode timecode{.start = times[i * (frame_count - 1)].start,
                           .lead = rate == 60 ? period : 0};
    std::snprintf(timecode.label, sizeof timecode.label, "%02u:59:59%c20", dice.Among({0U, 23U}),
                  drops ? ';' : ':');
    if (rate == 60) std::tie(timecode.rate_numerator, timecode.rate_denominator) = std::pair(30, 1);
    timecodes.push_back(timecode);
  }
  if (dice.Below(2) == 0)
    tags = {{"com.example.scene", "12 é"},
            {"creation_time", "2024-02-29T23:59:58.000000Z"},
            {"title", "Dawn"}};
  for (uint32_t i = dice.Below(3); i > 0; --i) {
    tracks.push_back(AnyTrack(dice, samples_a_frame * rate / per));
    Buffer& samples = sound.emplace_back(SampleBytes(tracks.back()) *
                                         (samples_a_frame * frame_count + dice.Below(9)));
    std::ranges::generate(samples, [&] { return dice.Below(256); });
  }
}

kiln_movie_info AnyMovie::Labels() const {
  kiln_movie_info labels = plain;
  labels.container = container;
  labels.stream = &stream;
  labels.timecodes = timecodes.data();
  labels.timecode_count = static_cast<uint32_t>(timecodes.size());
  labels.tags = tags.data();
  labels.tag_count = static_cast<uint32_t>(tags.size());
  labels.sound = tracks.data();
  labels.sound_count = static_cast<uint32_t>(tracks.size());
  return labels;
}

size_t AnyMovie::RecordTo(WriteLog& log) const {
  Recorder recorder(SharedContext(), stream, Labels(), log.options());
  try {
    for (size_t i = 0; i < frames.size(); ++i) {
      recorder.Write(frames[i], times[i]);
      log.writes_by_frame.push_back(log.count());
      for (uint32_t track = 0; track < tracks.size(); ++track) {
        const size_t each = SampleBytes(tracks[track]);
        const auto start_of = [&](size_t frame) {
          return sound[track].size() / each * frame / frames.size() * each;
        };
        recorder.WriteSound(
            track, std::span(sound[track]).subspan(start_of(i), start_of(i + 1) - start_of(i)));
      }
    }
    recorder.Finish();
  } catch (const Error& error) {
    if (error.status() != KILN_ERROR_IO) throw;
  }
  return log.writes_by_frame.size();
}

WriteLog AnyMovie::Record() const {
  WriteLog log;
  RecordTo(log);
  return log;
}

Movie OpenBytes(const Context& context, const Buffer& file) {
  return {context, {.data = file.data(), .size = file.size()}};
}

}  // namespace kiln::test
