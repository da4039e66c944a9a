// The bench command: the codec's own time on a user's pictures, without the files'.

#include <fmt/ranges.h>

#include "commands/commands.hpp"
#include "commands/gpu_pictures.hpp"
#include "commands/json.hpp"
#include "output/clip_encoder.hpp"
#include "support/timing.hpp"

namespace kiln::cli {
namespace {

constexpr size_t kMaxBytesInMemory = size_t{256} << 20;
constexpr size_t kMaxFramesInMemory = 16;
constexpr double kSecondsEach = 1;
constexpr size_t kMinRuns = 5;
constexpr double kWarmUpSeconds = 0.5;

// The first frames of an input.
struct Sample {
  std::vector<Picture> pictures;
  std::vector<std::vector<uint8_t>> frames;
};

Sample Load(VideoInput& input, const Context& context) {
  Sample sample;
  while (const kiln_picture* picture = input.Next()) {
    Picture& copy =
        sample.pictures.emplace_back(context, picture->format, picture->width, picture->height);
    Check(kiln_picture_convert(context.get(), picture, &copy));
    copy.color = picture->color;
    const CodedFrame frame = input.reader() != nullptr ? input.reader()->Frame() : CodedFrame();
    sample.frames.emplace_back(frame.begin(), frame.end());
    const size_t count = sample.pictures.size();
    if (count == kMaxFramesInMemory || (count + 1) * copy.bytes().size() > kMaxBytesInMemory) break;
  }
  return sample;
}

// The first pass compiles shaders and touches memory. A processor slows its clock meanwhile, so the
// time that it needs to reach its usual speed counts only from then on. Returns the number of runs.
template <class Run>
size_t WarmUp(size_t frames, Run run) {
  size_t runs = 0;
  while (runs < frames) run(runs++);
  for (const Stopwatch stopwatch; stopwatch.seconds() < kWarmUpSeconds;) run(runs++ % frames);
  return runs;
}

// Calls run(frame) for each frame in turn.
template <class Coder, class Run>
Json Measure(const Coder& coder, size_t frames, Run run) {
  const size_t warm_up_runs = WarmUp(frames, run);
  Profile profile;
  const Stopwatch total;
  for (size_t i = 0; i < kMinRuns || total.seconds() < kSecondsEach; ++i) {
    const Stopwatch call;
    run(i % frames);
    const double elapsed = call.microseconds();
    profile.Add(elapsed, coder.Timings());
  }
  Json stages = Json::object();
  for (const Series& stage : profile.stages) stages[stage.name] = stage.Median() / 1000;
  return {{"warm_up_runs", warm_up_runs},
          {"runs", profile.whole.times.size()},
          {"median_ms", profile.whole.Median() / 1000},
          {"p99_ms", profile.whole.Percentile(99) / 1000},
          {"fps", 1e6 / profile.whole.Median()},
          {"stages_ms", stages}};
}

void PrintAsText(const char* name, const Json& result) {
  std::vector<std::string> stages;
  for (const auto& [stage, time] : result["stages_ms"].items()) {
    stages.push_back(fmt::format("{} {:.3f}", stage, time.get<double>()));
  }
  fmt::print("{}: {:.3f} ms a frame ({:.0f} fps), 99th percentile {:.3f} ms\n  {}\n", name,
             result["median_ms"].get<double>(), result["fps"].get<double>(),
             result["p99_ms"].get<double>(), fmt::join(stages, ", "));
}

kiln_context_options ContextOptionsFor(const Options& options) {
  kiln_context_options context = options.context;
  context.time_gpu = 1;
  if (!options.keeps_pictures_on_gpu) return context;
  if (context.backend == KILN_BACKEND_CPU) throw UsageError("--on-gpu cannot go with --device cpu");
  context.backend = KILN_BACKEND_VULKAN;
  return context;
}

}  // namespace

ExitStatus Bench(const Options& options) {
  Contexts contexts(ContextOptionsFor(options));
  const auto input = VideoInput::Open(options.input, contexts);
  const bool is_coded = input->stream() != nullptr;
  kiln_codec codec = options.encode.AsksForProres() ? KILN_CODEC_PRORES : KILN_CODEC_PYROWAVE;
  if (is_coded) codec = input->stream()->codec;
  const Context& context = contexts.For(codec);
  const Clip& clip = input->clip();
  Sample sample = Load(*input, context);
  const size_t count = sample.pictures.size();

  // A coded input is decoded as it is, and encoded again at its own profile and size.
  Options settings = options;
  if (is_coded && settings.encode.profile == KILN_PROFILE_UNKNOWN)
    settings.encode.profile = input->stream()->profile;
  if (is_coded && settings.encode.bytes_per_frame == 0 && settings.encode.bits_per_second == 0) {
    settings.encode.bytes_per_frame = std::ranges::max(sample.frames, {}, std::ranges::size).size();
  }
  ClipEncoder encoder(context, codec, clip, settings);
  size_t bytes = 0;
  for (size_t i = 0; i < count; ++i) {
    const CodedFrame frame = encoder.Encode(sample.pictures[i]);
    if (!is_coded) sample.frames[i].assign(frame.begin(), frame.end());
    bytes += frame.size();
  }
  const kiln_stream_info& stream = is_coded ? *input->stream() : encoder.stream();
  Decoder decoder(context, stream);

  Json encode;
  Json decode;
  if (options.keeps_pictures_on_gpu) {
    const kiln_pixel_format format =
        options.pixel_format.value_or(decoder.Describe(sample.frames.front()).format);
    const auto pictures =
        About(clip.name, [&] { return GpuPictures::Make(context, stream, format, sample.frames); });
    encode = Measure(encoder.encoder(), count,
                     [&](size_t i) { pictures->Encode(encoder.encoder(), i, encoder.budget()); });
    decode =
        Measure(decoder, count, [&](size_t i) { pictures->Decode(decoder, sample.frames[i], i); });
  } else {
    Picture decoded(context, options.pixel_format.value_or(clip.shape.format), clip.shape.width,
                    clip.shape.height);
    encode =
        Measure(encoder.encoder(), count, [&](size_t i) { encoder.Encode(sample.pictures[i]); });
    decode = Measure(decoder, count, [&](size_t i) { decoder.Decode(sample.frames[i], decoded); });
  }

  std::string device = DeviceOf(context, encoder.encoder().Describe().backend);
  if (const std::string decoders = DeviceOf(context, decoder.Describe().backend);
      decoders != device)
    device = fmt::format("{} to encode, and {} to decode", device, decoders);
  if (options.json) {
    const Json report{{"file", clip.name},
                      {"device", device},
                      {"width", clip.shape.width},
                      {"height", clip.shape.height},
                      {"frames", count},
                      {"encoded_bytes", bytes / count},
                      {"on_gpu", options.keeps_pictures_on_gpu},
                      {"encode", encode},
                      {"decode", decode}};
    fmt::print("{}\n", TextOf(report));
  } else {
    fmt::print("{} of {}x{}, encoded in {} bytes each, on {}{}\n",
               Count(std::ssize(sample.pictures), "frame"), clip.shape.width, clip.shape.height,
               bytes / count, device,
               options.keeps_pictures_on_gpu ? ", where the pictures stay" : "");
    PrintAsText("encode", encode);
    PrintAsText("decode", decode);
  }
  return input->is_damaged() ? kFailed : kDone;
}

}  // namespace kiln::cli
