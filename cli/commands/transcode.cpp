// The encode and decode commands.

#include "commands/transcode.hpp"

#include <fmt/ranges.h>

#include "commands/batch.hpp"
#include "commands/losses.hpp"
#include "edits/edited_input.hpp"
#include "ffmpeg/pictures.hpp"
#include "input/frame_feed.hpp"
#include "output/clip_encoder.hpp"
#include "output/coded_writer.hpp"
#include "support/progress.hpp"
#include "support/y4m_header.hpp"

namespace kiln::cli {
namespace {

// Reading and writing go on beside the codec, unless there is to be one thread, or starting one
// would take longer than they do.
std::launch PolicyOf(const Options& options, const Clip& clip) {
  constexpr uint64_t kLeastPixelsForThreads = 1 << 16;
  const bool is_small = uint64_t{clip.shape.width} * clip.shape.height < kLeastPixelsForThreads;
  return options.context.threads == 1 || is_small ? std::launch::deferred : std::launch::async;
}

std::unique_ptr<VideoInput> OpenInput(InputOptions options, Contexts& contexts) {
  options.is_recorded = true;
  auto input = VideoInput::Open(options, contexts);
  const uint32_t transfer = options.color.transfer;
  const bool has_curve = transfer == KILN_TRANSFER_BT709 || transfer == KILN_TRANSFER_SRGB ||
                         transfer == AVCOL_TRC_LINEAR;
  if (input->clip().is_linear_light && !has_curve) {
    throw FileError(input->clip().name,
                    "holds linear light, and no one curve is right for it; give --transfer srgb or "
                    "--transfer bt709, which clip what is brighter than white");
  }
  return input;
}

// ProRes keeps its profile, unless that could not hold alpha which is there or is asked for.
kiln_profile ProfileToKeep(const VideoInput& input, const Clip& edited,
                           const EncodeOptions& asked) {
  if (input.stream() == nullptr) return KILN_PROFILE_UNKNOWN;
  const bool has_alpha =
      asked.alpha_depth ? asked.alpha_depth != 0U : FormatTraits(edited.shape.format).has_alpha;
  const kiln_profile profile = input.stream()->profile;
  return has_alpha && profile < KILN_PROFILE_4444 ? KILN_PROFILE_UNKNOWN : profile;
}

Options EncoderSettings(Options options, kiln_codec codec, const VideoInput& input,
                        const Clip& edited) {
  if (codec == KILN_CODEC_PRORES && options.encode.profile == KILN_PROFILE_UNKNOWN)
    options.encode.profile = ProfileToKeep(input, edited, options.encode);
  if (options.input.edits.filter.empty()) return options;
  // The overrides of the input's labels have gone into the filter, and what it gives has its own.
  options.encode.field_order.reset();
  if (!FormatTraits(input.clip().shape.format).is_rgb) options.input.color = {};
  return options;
}

OutputOptions OutputFor(const Options& options, const VideoInput& input) {
  OutputOptions output = options.output;
  output.rule.is_live = input.tracks().is_live();
  output.threads = input.context().Describe().threads;
  return output;
}

// Counts a job's frames, and in the end says what it did.
class Report {
 public:
  Report(const Options& options, const VideoInput& input, const EditedInput& edited,
         FrameListener listener)
      : options_(options), input_(input), edited_(edited), listener_(std::move(listener)) {}

  void Add(const FedFrame& frame, size_t coded_bytes) {
    bytes_ += coded_bytes;
    listener_(++frames_, frame.share_done);
  }

  // `caveat` ends the summary.
  [[nodiscard]] Outcome Finish(const char* verb, const std::string& format, const FrameFeed& feed,
                               bool keeps_alpha, const std::string& device,
                               const std::string& caveat) const {
    Outcome outcome{input_.is_damaged() ? kFailed : kDone};
    const std::string& output = options_.output.path;
    if (const auto& applied = edited_.applied_labels(); !applied.empty()) {
      outcome.notes.push_back(fmt::format("{} has the input's {} applied to its pictures", output,
                                          fmt::join(applied, " and ")));
    }
    const auto lost = ListLosses(input_, feed, format, keeps_alpha);
    if (!lost.empty() && format != "null") {
      outcome.notes.push_back(
          fmt::format("{} does not keep the input's {}", output, fmt::join(lost, ", ")));
    }
    const Clip& clip = feed.pictures().clip();
    const auto frames = static_cast<double>(frames_);
    const double mean = static_cast<double>(bytes_) / frames;
    std::string size = bytes_ != 0 ? fmt::format(", {:.0f} bytes each", mean) : "";
    if (bytes_ != 0 && clip.rate_numerator != 0)
      size += fmt::format(" ({:.1f} Mbit/s)", 8e-6 * mean * clip.frame_rate());
    outcome.summary = fmt::format("{} {} of {}x{}{}, at {:.0f} fps on {}{}", verb,
                                  Count(frames_, "frame"), clip.shape.width, clip.shape.height,
                                  size, frames / stopwatch_.seconds(), device, caveat);
    return outcome;
  }

 private:
  const Options& options_;
  const VideoInput& input_;
  const EditedInput& edited_;
  FrameListener listener_;
  Stopwatch stopwatch_;
  int64_t frames_ = 0;
  uint64_t bytes_ = 0;
};

// Does one job under a progress bar, and prints what it did.
ExitStatus RunAlone(const Options& options, decltype(EncodeClip)& job) {
  Contexts contexts(options.context);
  const Outcome outcome = [&] {
    Progress progress(!options.quiet);
    return job(options, contexts, std::bind_front(&Progress::Show, &progress));
  }();
  if (options.quiet) return outcome.status;
  for (const std::string& note : outcome.notes) Note("{}", note);
  Note("{}", outcome.summary);
  return outcome.status;
}

Outcome DecodeClip(const Options& options, Contexts& contexts, const FrameListener& listener) {
  PictureOutput::CheckKind(options.output);
  const std::string format = options.output.FormatOr("y4m");
  const auto input = OpenInput(options.input, contexts);
  if (options.input.link && input->link() == nullptr)
    throw UsageError("only PyroWave goes through a link with --loss");
  const auto format_for = [&](const Clip& clip) {
    return PictureOutput::ChooseFormat(options.output, clip.shape.format, options.pixel_format);
  };
  if (!FormatTraits(format_for(input->clip())).has_alpha) input->DropAlpha();
  const EditedInput edited(*input, format);
  PictureSource& pictures = edited.pictures();
  // Later pictures are converted to the first one's matrix and range. For RGB, the options give
  // those.
  const kiln_picture& first = pictures.clip().shape;
  const kiln_pixel_format pixels = format_for(pictures.clip());
  const kiln_color& color = FormatTraits(first.format).is_rgb ? options.input.color : first.color;
  pictures.Request(pixels, FormatTraits(pixels).is_rgb
                               ? kiln_color{}
                               : kiln_color{.matrix = color.matrix, .range = color.range});
  pictures.HoldTo(PictureOutput::FixedBy(options.output, options.pixel_format));
  Report report(options, *input, edited, listener);
  FrameFeed feed(*input, pictures, PolicyOf(options, input->clip()));
  const OutputOptions output_options = OutputFor(options, *input);

  std::optional<FedFrame> frame = feed.Next();
  Clip decoded = pictures.clip();
  decoded.shape = frame->picture;
  // Y4M that states no matrix goes on stating none.
  if (!IsStated(first.color.matrix) && !decoded.states_matrix) decoded.shape.color.matrix = 0;
  const auto output = PictureOutput::Open(output_options, decoded);
  for (; frame; frame = feed.Next()) {
    output->Write(frame->picture, frame->index);
    report.Add(*frame, frame->coded_bytes);
  }
  output->Finish();
  if (input->link() != nullptr) Note("{}", input->link()->Summary());
  const bool has_tag = format == "y4m" && !Y4mColorTag(decoded.shape.color).empty();
  return report.Finish(
      "decoded", format, feed, FormatTraits(pixels).has_alpha,
      DeviceOf(input->context(), input->backend()),
      has_tag ? "; other programs will not read the tag that holds its matrix, primaries and curve"
              : "");
}

}  // namespace

kiln_codec CodecFor(const Options& options) {
  const std::string format = options.output.FormatOr("pwv1");
  const bool is_prores =
      IsProresFormat(format) || (format == "null" && options.encode.AsksForProres());
  if (!is_prores && format != "pwv1" && format != "null") {
    throw UsageError(
        fmt::format("cannot tell what to write to {}: end its name in .pwv1 for PyroWave, in "
                    ".mov, .mxf or .mkv for ProRes, or in / for a folder, or give --format",
                    options.output.path));
  }
  const bool gives_movies_parts = options.input.has_sound_file() || !options.input.timecode.empty();
  if (gives_movies_parts && !IsMovieFormat(format) && format != "null")
    throw UsageError("--sound and --timecode need an output that ends in .mov, .mxf or .mkv");
  const kiln_codec codec = is_prores ? KILN_CODEC_PRORES : KILN_CODEC_PYROWAVE;
  CheckOptionsSuit(codec, options.encode);
  return codec;
}

Outcome EncodeClip(const Options& options, Contexts& contexts, const FrameListener& listener) {
  const kiln_codec codec = CodecFor(options);
  const std::string format = options.output.FormatOr("pwv1");
  InputOptions input_options = options.input;
  input_options.decodes_sound = IsMovieFormat(format);
  const auto input = OpenInput(input_options, contexts);
  if (!KeepsAlpha(codec, input->clip(), options)) input->DropAlpha();
  const EditedInput edited(*input, format, options.encode.field_order);
  PictureSource& pictures = edited.pictures();
  const Clip& clip = pictures.clip();
  if (format == "mov" && clip.presentation.alpha_mode != KILN_ALPHA_STRAIGHT)
    input->KeepAlphaMode();

  const Context& context = contexts.For(codec);
  const Options settings = EncoderSettings(options, codec, *input, clip);
  ClipEncoder encoder(context, codec, clip, settings);
  pictures.HoldTo(encoder.FixedFor(clip, settings, format));
  Report report(options, *input, edited, listener);
  const std::launch policy = PolicyOf(options, input->clip());
  FrameFeed feed(*input, pictures, policy, format == "mxf");
  const OutputOptions output = OutputFor(options, *input);
  const Timecodes timecodes(clip, pictures.timeline(), feed.start());
  const WriterJob job{output,   format, clip, encoder.stream(), pictures.timeline().tick(),
                      timecodes};

  std::unique_ptr<CodedWriter> writer;
  std::future<void> writing;
  while (std::optional<FedFrame> frame = feed.Next()) {
    const CodedFrame coded = encoder.Encode(frame->picture);
    report.Add(*frame, coded.size());
    if (writer) {
      writing.get();
    } else {
      writer = CodedWriter::Open(job, context, coded, frame->time);
    }
    writing = std::async(policy, [&writer, coded, fed = std::move(*frame)] {
      writer->Write(coded, fed.time);
      for (const SoundChunk& chunk : fed.sound) writer->WriteSound(chunk);
    });
    // Without threads, a frame of live input must not wait for the next to be written.
    if (policy == std::launch::deferred) writing.wait();
  }
  writing.get();
  for (auto sound = feed.MoreSound(); !sound.empty(); sound = feed.MoreSound()) {
    for (const SoundChunk& chunk : sound) writer->WriteSound(chunk);
  }
  writer->Finish();
  const bool is_guessed =
      format == "pwv1" && !IsStated(clip.shape.color.matrix) && !clip.states_matrix;
  return report.Finish(
      "encoded", format, feed, encoder.stream().alpha_depth != 0,
      DeviceOf(context, encoder.encoder().Describe().backend),
      is_guessed ? "; the input states no matrix, so its label of BT.709 is a guess (see --matrix)"
                 : "");
}

ExitStatus Encode(const Options& options) {
  return IsBatch(options) ? EncodeBatch(options) : RunAlone(options, EncodeClip);
}

ExitStatus Decode(const Options& options) { return RunAlone(options, DecodeClip); }

}  // namespace kiln::cli
