#include "race.hpp"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "../cli/support/timing.hpp"
#include "contender.hpp"
#include "framekiln/pyrowave.h"
#include "heap.hpp"
#include "images.hpp"
#include "source.hpp"

namespace kiln::bench {
namespace {

using cli::Profile;
using cli::Series;
using cli::Stopwatch;

constexpr int kWarmUpFrames = 3;
constexpr double kWarmUpSeconds = 0.3;
// Contenders take turns, so that drift in the machine's speed meets them all.
constexpr int kTurns = 4;

class Framekiln final : public Contender {
 public:
  Framekiln(const Context& context, const kiln_stream_info& stream, const Settings& settings)
      : context_(context),
        stream_(stream),
        encoder_(context, stream, settings.encoder),
        decoder_(context, stream),
        options_(Sized<kiln_frame_options>({.budget = settings.budget})) {}

  size_t Encode(const kiln_picture& picture, std::span<uint8_t> buffer) override {
    encoded_last_ = true;
    if (!images_) return encoder_.Encode(picture, buffer, options_).size();
    size_t size = 0;
    Check(kiln_vulkan_encode(encoder_.get(), &*images_, &options_, nullptr));
    Check(kiln_vulkan_encode_finish(encoder_.get(), buffer.data(), buffer.size(), &size));
    return size;
  }

  void Decode(std::span<const uint8_t> frame, kiln_picture& picture) override {
    encoded_last_ = false;
    Check(images_
              ? kiln_vulkan_decode(decoder_.get(), frame.data(), frame.size(), &*images_, nullptr)
              : kiln_decode(decoder_.get(), frame.data(), frame.size(), &picture));
  }

  void UseImages(kiln_pixel_format format, std::span<const uint8_t> frame) override {
    images_.reset();
    if (!frame.empty()) images_.emplace(context_, stream_, format, frame);
  }

  [[nodiscard]] kiln_timings Timings() const override {
    return encoded_last_ ? encoder_.Timings() : decoder_.Timings();
  }

 private:
  Context context_;
  kiln_stream_info stream_;
  Encoder encoder_;
  Decoder decoder_;
  kiln_frame_options options_;
  std::optional<Images> images_;
  bool encoded_last_ = false;
};

struct Entry {
  std::string name;
  std::unique_ptr<Contender> contender;
  std::vector<uint8_t> frame;
};

size_t UsualBudget(const kiln_stream_info& stream) {
  const double share_of_1080p = stream.width * (stream.height / (1920.0 * 1080));
  return std::llround(400'000 * std::pow(3, std::log2(share_of_1080p) / 2));
}

template <class Call>
void TakeTurn(Entry& entry, const Settings& settings, Call call, Profile& profile) {
  for (int i = 0; i * kTurns < settings.frames; ++i) {
    const Stopwatch stopwatch;
    call(entry);
    const double elapsed = stopwatch.microseconds();
    const std::optional<double> own = entry.contender->OwnMicroseconds();
    profile.Add(own.value_or(elapsed), entry.contender->Timings());
    if (own) return;
    if (settings.pace != 0) {
      std::this_thread::sleep_for(
          std::chrono::duration<double>(1 / settings.pace - stopwatch.seconds()));
    }
  }
}

template <class Call>
void Time(const char* job, std::span<Entry> entries, const Settings& settings, Call call) {
  for (Entry& entry : entries) {
    for (int i = 0; i < kWarmUpFrames && !entry.contender->OwnMicroseconds(); ++i) call(entry);
    // A GPU slows its clock while shaders compile, and needs a while to raise it.
    const bool warms_gpu = settings.uses_images && &entry == entries.data();
    for (const Stopwatch stopwatch; warms_gpu && stopwatch.seconds() < kWarmUpSeconds;) call(entry);
    entry.contender->Report();
  }
  std::vector<Profile> profiles(entries.size());
  for (size_t turn = 0; turn < kTurns * entries.size(); ++turn) {
    TakeTurn(entries[turn % entries.size()], settings, call, profiles[turn % entries.size()]);
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    const Series& whole = profiles[i].whole;
    fmt::print("  {} {:10} median {:9.1f} us, 99th percentile {:9.1f} us", job, entries[i].name,
               whole.Median(), whole.Percentile(99));
    if (i > 0) fmt::print(", {:.2f} times ours", whole.Median() / profiles[0].whole.Median());
    std::string stages;
    for (const Series& stage : profiles[i].stages)
      stages += fmt::format(" {} {:.1f};", stage.name, stage.Median());
    for (const std::string& line : entries[i].contender->Report())
      stages += fmt::format(" {};", line.substr(0, line.find('\n')));
    fmt::print("{}{}\n", stages.empty() ? "" : "\n   ", stages);
  }
}

// Those that can encode come first.
std::vector<Entry> Enter(const Context& context, const kiln_stream_info& stream,
                         const Settings& settings) {
  std::vector<Entry> entries;
  entries.push_back({"Framekiln", std::make_unique<Framekiln>(context, stream, settings)});
  const bool is_prores = stream.codec == KILN_CODEC_PRORES;
  if (!is_prores && !settings.upstream.empty())
    entries.push_back({"upstream", LoadUpstream(settings.upstream, stream)});
  if (is_prores && !settings.ffmpeg.empty() && settings.uses_images) {
    entries.push_back(
        {"FFmpeg", RunFfmpegOnVulkan(settings.ffmpeg, stream, 1, settings.frames / kTurns + 1)});
  } else if (is_prores && !settings.ffmpeg.empty()) {
    entries.push_back({"FFmpeg", RunFfmpeg(settings.ffmpeg, stream, context.Describe().threads,
                                           settings.frames / kTurns + 1)});
  }
  if (is_prores && !settings.other_decoder.empty())
    entries.push_back({"other", RunDecoder(settings.other_decoder)});
  return entries;
}

kiln_stream_info StreamFor(const Source& source, const Settings& settings) {
  kiln_stream_info stream = source.stream;
  if (stream.codec != KILN_CODEC_PRORES) return stream;
  stream.profile = stream.chroma == KILN_CHROMA_444 ? KILN_PROFILE_4444 : KILN_PROFILE_HQ;
  if (settings.profile != KILN_PROFILE_UNKNOWN) stream.profile = settings.profile;
  const bool is_444 = stream.profile >= KILN_PROFILE_4444;
  stream.chroma = is_444 ? KILN_CHROMA_444 : KILN_CHROMA_422;
  stream.bit_depth = is_444 ? 12 : 10;
  if (!is_444) stream.alpha_depth = 0;
  return stream;
}

// Shows that what was timed is right: each frame's quality, and that all decoders agree on it.
void CheckFrames(const kiln_stream_info& stream, const Settings& settings,
                 const HeapPicture& original, std::span<Entry> entries) {
  const Context context;
  HeapPicture reference(stream, original.format, nullptr);
  HeapPicture decoded(stream, original.format, nullptr);
  for (const Entry& entry : entries) {
    Decoder(context, stream).Decode(entry.frame, reference);
    fmt::print("  {}'s frame: {} bytes, ", entry.name, entry.frame.size());
    if (stream.codec == KILN_CODEC_PYROWAVE) {
      double errors[3];
      Check(kiln_pyrowave_weighted_error(context.get(), &stream, &original, entry.frame.data(),
                                         entry.frame.size(), errors));
      fmt::print("weighted error {:.4e}", errors[0] + errors[1] + errors[2]);
    } else {
      fmt::print("PSNR {:.2f} dB", reference.Psnr(original));
    }
    fmt::print("; largest difference from our CPU decoder:");
    for (const Entry& reader : entries) {
      reader.contender->Decode(entry.frame, decoded);
      fmt::print(" {} {}", reader.name, decoded.LargestDifference(reference));
    }
    fmt::print("\n");
  }
  if (stream.codec != KILN_CODEC_PRORES || settings.context.backend == KILN_BACKEND_CPU) return;
  Encoder encoder(context, stream, settings.encoder);
  std::vector<uint8_t> buffer(encoder.Describe().max_frame_size);
  const auto frame = encoder.Encode(original, buffer, {.budget = settings.budget});
  Decoder(context, stream).Decode(frame, reference);
  fmt::print("  our CPU encoder's frame: {} bytes, PSNR {:.2f} dB\n", frame.size(),
             reference.Psnr(original));
}

// FFmpeg overlaps frames by giving each a thread.
void TimeInFlight(const Context& context, const kiln_stream_info& stream, const Settings& settings,
                  std::span<const uint8_t> frame, kiln_picture& picture) {
  std::vector<Entry> entries;
  entries.push_back({"Framekiln", DecodeInFlight(context, stream, settings.frames)});
  for (const uint32_t threads : {4, 8}) {
    if (stream.codec != KILN_CODEC_PRORES || settings.ffmpeg.empty()) break;
    entries.push_back(
        {fmt::format("FFmpeg x{}", threads),
         RunFfmpegOnVulkan(settings.ffmpeg, stream, threads, settings.frames / 2 + 1)});
  }
  for (Entry& entry : entries) entry.contender->UseImages(settings.format, frame);
  Time("decode in flight", entries, settings,
       [&](Entry& entry) { entry.contender->Decode(frame, picture); });
}

// What a program waits for before its first frames.
void TimeStartUp(const kiln_stream_info& stream, const Settings& settings, HeapPicture& picture,
                 std::span<uint8_t> buffer) {
  cli::Stopwatch stopwatch;
  const auto lap = [&](const char* name) {
    fmt::print(" {} {:.0f} us;", name, std::exchange(stopwatch, {}).microseconds());
  };
  fmt::print("  start-up:");
  const Context context(settings.context);
  lap("context");
  Encoder encoder(context, stream, settings.encoder);
  lap("encoder");
  const auto frame = encoder.Encode(picture, buffer, {.budget = settings.budget});
  lap("its first frame");
  Decoder decoder(context, stream);
  lap("decoder");
  decoder.Decode(frame, picture);
  lap("its first frame");
  if (context.Describe().gpu_name != nullptr)
    fmt::print(" an empty submission {:.1f} us;",
               Gpu(context).TimeEmptySubmission(settings.frames));
  fmt::print("\n");
}

}  // namespace

void Race(const std::string& path, Settings settings) {
  const Source source(path);
  const kiln_stream_info stream = StreamFor(source, settings);
  const Context context(settings.context);
  if (settings.format == 0) {
    const int layout =
        (stream.alpha_depth != 0 ? KILN_LAYOUT_YUVA420 : KILN_LAYOUT_YUV420) + int{stream.chroma};
    settings.format = KILN_FORMAT(layout, std::max(stream.bit_depth, 8U));
  }
  const Context* registrar = settings.registers_memory ? &context : nullptr;
  HeapPicture original(stream, settings.format, registrar);
  HeapPicture decoded(stream, settings.format, registrar);
  Decoder(Context(), stream).Decode(source.frame, original);

  const kiln_encoder_info sizes = Encoder(Context(), stream).Describe();
  if (settings.budget == 0)
    settings.budget = sizes.default_budget != 0 ? sizes.default_budget : UsualBudget(stream);
  std::vector<Entry> entries = Enter(context, stream, settings);
  fmt::print("{}: {}x{} in {} bytes, on {}{}\n", path, stream.width, stream.height, settings.budget,
             cli::DeviceOf(context), entries.size() == 1 ? "; the rival is absent" : "");

  const auto encoders = std::span(entries).first(std::ranges::count_if(
      entries, [](const Entry& entry) { return entry.contender->can_encode(); }));
  std::vector<uint8_t> buffer(stream.codec == KILN_CODEC_PRORES ? sizes.max_frame_size
                                                                : settings.budget);
  const auto use_images = [&](std::span<const uint8_t> contents) {
    for (Entry& entry : entries) entry.contender->UseImages(settings.format, contents);
  };
  for (Entry& entry : encoders) {
    entry.frame = buffer;
    entry.frame.resize(entry.contender->Encode(original, entry.frame));
  }
  if (settings.uses_images) use_images(source.frame);
  Time("encode", encoders, settings,
       [&](Entry& entry) { entry.contender->Encode(original, buffer); });
  // All decode the same frame: a rival's, if there is one.
  const HeapBytes frame(settings.decodes_source ? source.frame : encoders.back().frame, registrar);
  Time("decode", entries, settings, [&](Entry& entry) { entry.contender->Decode(frame, decoded); });
  if (settings.uses_images && settings.times_frames_in_flight)
    TimeInFlight(context, stream, settings, frame, decoded);
  use_images({});
  for (const uint32_t reduction : {2, 4}) {
    if (!settings.times_scrubbing || stream.codec != KILN_CODEC_PRORES) break;
    HeapPicture small({.width = (stream.width + reduction - 1) / reduction,
                       .height = (stream.height + reduction - 1) / reduction},
                      settings.format, nullptr);
    Time(reduction == 2 ? "half-size decode" : "quarter-size decode", std::span(entries).first(1),
         settings, [&](Entry& entry) { entry.contender->Decode(frame, small); });
  }
  CheckFrames(stream, settings, original, encoders);
  if (settings.times_start_up) TimeStartUp(stream, settings, original, buffer);
}

}  // namespace kiln::bench
