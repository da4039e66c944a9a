// The encode and decode commands.

#include <fmt/ranges.h>

#include "clip_encoder.hpp"
#include "commands.hpp"
#include "formats.hpp"
#include "frame_feed.hpp"
#include "labels.hpp"
#include "losses.hpp"
#include "progress.hpp"
#include "prores_writer.hpp"
#include "pwv1.hpp"

namespace kiln::cli {
namespace {

// Reading and writing go on beside the codec, unless there is to be one thread, or starting one
// would take longer than they do.
std::launch PolicyOf(const Options& options, const Clip& clip) {
  constexpr uint64_t kLeastPixelsForThreads = 1 << 16;
  const bool is_small = uint64_t{clip.shape.width} * clip.shape.height < kLeastPixelsForThreads;
  return options.context.threads == 1 || is_small ? std::launch::deferred : std::launch::async;
}

std::unique_ptr<VideoInput> OpenInput(const InputOptions& options, Contexts& contexts) {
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

kiln_codec CodecFor(const Options& options) {
  const std::string format = options.output.FormatOr("pwv1");
  if (IsProresFormat(format) || (format == "null" && options.encode.AsksForProres()))
    return KILN_CODEC_PRORES;
  if (format == "pwv1" || format == "null") return KILN_CODEC_PYROWAVE;
  throw UsageError(
      fmt::format("cannot tell what to write to {}: end its name in .pwv1 for PyroWave, or in "
                  ".mov, .mxf or .mkv for ProRes, or give --format",
                  options.output.path));
}

std::unique_ptr<CodedWriter> OpenWriter(const OutputOptions& output, Clip clip, int64_t first_index,
                                        const kiln_stream_info& stream, CodedFrame first_frame) {
  if (output.format == "null") return std::make_unique<CodedWriter>();
  if (stream.codec == KILN_CODEC_PYROWAVE) return WritePwv1(output.path, output.rule, stream);
  clip.timecode = TimecodeAt(clip, first_index);
  return WriteProres(output, clip, stream.profile, first_frame);
}

// Shows how a run is going, and in the end what it did.
class Report {
 public:
  Report(const Options& options, const VideoInput& input)
      : options_(options), input_(input), progress_(std::in_place, !options.quiet) {}

  void Add(const FedFrame& frame, size_t coded_bytes) {
    bytes_ += coded_bytes;
    progress_->Show(++frames_, frame.share_done);
  }

  ExitStatus Finish(const char* verb, const std::string& format, bool keeps_alpha,
                    const Context& context) {
    progress_.reset();
    if (input_.link() != nullptr) Note("{}", input_.link()->Summary());
    const ExitStatus status = input_.is_damaged() ? kFailed : kDone;
    if (options_.quiet) return status;

    const Clip& clip = input_.clip();
    const auto lost = ListLosses(input_, format, keeps_alpha);
    if (!lost.empty() && format != "null")
      Note("{} does not keep the input's {}", options_.output.path, fmt::join(lost, ", "));
    const auto frames = static_cast<double>(frames_);
    const double mean = static_cast<double>(bytes_) / frames;
    std::string size = bytes_ != 0 ? fmt::format(", {:.0f} bytes each", mean) : "";
    if (bytes_ != 0 && clip.rate_numerator != 0)
      size += fmt::format(" ({:.1f} Mbit/s)", 8e-6 * mean * clip.frame_rate());
    Note("{} {} of {}x{}{}, at {:.0f} fps on {}", verb, Count(frames_, "frame"), clip.shape.width,
         clip.shape.height, size, frames / stopwatch_.seconds(), DeviceOf(context));
    return status;
  }

 private:
  const Options& options_;
  const VideoInput& input_;
  std::optional<Progress> progress_;
  Stopwatch stopwatch_;
  int64_t frames_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace

ExitStatus Encode(const Options& options) {
  const kiln_codec codec = CodecFor(options);
  const std::string format = options.output.FormatOr("pwv1");
  InputOptions input_options = options.input;
  input_options.decodes_sound = IsMovieFormat(format);
  Contexts contexts(options.context);
  const auto input = OpenInput(input_options, contexts);
  const Context& context = contexts.For(codec);
  ClipEncoder encoder(context, codec, input->clip(), options);
  Report report(options, *input);
  const std::launch policy = PolicyOf(options, input->clip());
  FrameFeed feed(*input, policy, format == "mxf");

  std::unique_ptr<CodedWriter> writer;
  std::future<void> writing;
  while (std::optional<FedFrame> frame = feed.Next()) {
    const CodedFrame coded = encoder.Encode(frame->picture);
    report.Add(*frame, coded.size());
    if (writer) {
      writing.get();
    } else {
      writer = OpenWriter(options.output, input->clip(), frame->index, encoder.stream(), coded);
    }
    writing = std::async(policy, [&writer, coded, fed = std::move(*frame)] {
      writer->Write(coded, fed.time);
      for (const SoundChunk& chunk : fed.sound) writer->WriteSound(chunk);
    });
  }
  writing.get();
  for (auto sound = feed.MoreSound(); !sound.empty(); sound = feed.MoreSound()) {
    for (const SoundChunk& chunk : sound) writer->WriteSound(chunk);
  }
  writer->Finish();
  return report.Finish("encoded", format, encoder.stream().alpha_depth != 0, context);
}

ExitStatus Decode(const Options& options) {
  PictureOutput::CheckKind(options.output);
  Contexts contexts(options.context);
  const auto input = OpenInput(options.input, contexts);
  input->Request(
      PictureOutput::ChooseFormat(options.output, input->clip().shape.format, options.pixel_format),
      {});
  if (options.input.link && input->link() == nullptr)
    throw UsageError("only PyroWave goes through a link with --loss");
  if (options.input.reduction != 1 && input->clip().codec != "prores")
    throw UsageError("only ProRes decodes at another --size");
  Report report(options, *input);
  FrameFeed feed(*input, PolicyOf(options, input->clip()));

  std::optional<FedFrame> frame = feed.Next();
  Clip decoded = input->clip();
  decoded.shape = frame->picture;
  OutputOptions output_options = options.output;
  output_options.threads = input->context().Describe().threads;
  const auto output = PictureOutput::Open(output_options, decoded);
  for (; frame; frame = feed.Next()) {
    output->Write(frame->picture, frame->index);
    report.Add(*frame, frame->coded_bytes);
  }
  output->Finish();
  return report.Finish("decoded", options.output.FormatOr("y4m"),
                       FormatTraits(decoded.shape.format).has_alpha, input->context());
}

}  // namespace kiln::cli
