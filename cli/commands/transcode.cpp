// The encode and decode commands.

#include <fmt/ranges.h>

#include "commands/commands.hpp"
#include "commands/losses.hpp"
#include "ffmpeg/pictures.hpp"
#include "input/frame_feed.hpp"
#include "output/clip_encoder.hpp"
#include "output/container_writer.hpp"
#include "output/movie_writer.hpp"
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

OutputOptions OutputFor(const Options& options, const VideoInput& input) {
  OutputOptions output = options.output;
  output.rule.is_live = input.tracks().is_live();
  output.threads = input.context().Describe().threads;
  return output;
}

std::unique_ptr<CodedWriter> OpenWriter(const WriterJob& job, const Context& context,
                                        CodedFrame first_frame, FrameTime first_time) {
  if (job.format == "null") return std::make_unique<CodedWriter>();
  if (job.format == "mxf" || job.format == "mkv")
    return WriteContainer(job, first_frame, first_time);
  return WriteMovie(job, context);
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

  // `caveat` ends the last line.
  ExitStatus Finish(const char* verb, const std::string& format, const FrameFeed& feed,
                    bool keeps_alpha, const std::string& device, const std::string& caveat) {
    progress_.reset();
    if (input_.link() != nullptr) Note("{}", input_.link()->Summary());
    const ExitStatus status = input_.is_damaged() ? kFailed : kDone;
    if (options_.quiet) return status;

    const Clip& clip = input_.clip();
    const auto lost = ListLosses(input_, feed, format, keeps_alpha);
    if (!lost.empty() && format != "null")
      Note("{} does not keep the input's {}", options_.output.path, fmt::join(lost, ", "));
    const auto frames = static_cast<double>(frames_);
    const double mean = static_cast<double>(bytes_) / frames;
    std::string size = bytes_ != 0 ? fmt::format(", {:.0f} bytes each", mean) : "";
    if (bytes_ != 0 && clip.rate_numerator != 0)
      size += fmt::format(" ({:.1f} Mbit/s)", 8e-6 * mean * clip.frame_rate());
    Note("{} {} of {}x{}{}, at {:.0f} fps on {}{}", verb, Count(frames_, "frame"), clip.shape.width,
         clip.shape.height, size, frames / stopwatch_.seconds(), device, caveat);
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
  const Clip& clip = input->clip();
  ClipEncoder encoder(context, codec, clip, options);
  const bool keeps_alpha = encoder.stream().alpha_depth != 0;
  if (!keeps_alpha) input->DropAlpha();
  if (format == "mov") input->KeepAlphaMode();
  input->HoldTo(encoder.FixedFor(clip, options, format));
  Report report(options, *input);
  const std::launch policy = PolicyOf(options, clip);
  FrameFeed feed(*input, policy, format == "mxf");
  const OutputOptions output = OutputFor(options, *input);
  const Timecodes timecodes(clip, input->timeline(), feed.start());
  const WriterJob job{output, format, clip, encoder.stream(), input->timeline().tick(), timecodes};

  std::unique_ptr<CodedWriter> writer;
  std::future<void> writing;
  while (std::optional<FedFrame> frame = feed.Next()) {
    const CodedFrame coded = encoder.Encode(frame->picture);
    report.Add(*frame, coded.size());
    if (writer) {
      writing.get();
    } else {
      writer = OpenWriter(job, context, coded, frame->time);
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
      "encoded", format, feed, keeps_alpha, DeviceOf(context, encoder.encoder().Describe().backend),
      is_guessed ? "; the input states no matrix, so its label of BT.709 is a guess (see --matrix)"
                 : "");
}

ExitStatus Decode(const Options& options) {
  PictureOutput::CheckKind(options.output);
  const std::string format = options.output.FormatOr("y4m");
  Contexts contexts(options.context);
  const auto input = OpenInput(options.input, contexts);
  if (options.input.link && input->link() == nullptr)
    throw UsageError("only PyroWave goes through a link with --loss");
  if (options.input.reduction != 1 && input->clip().codec != "prores")
    throw UsageError("only ProRes decodes at another --size");
  // Later pictures are converted to the first one's matrix and range. For RGB, the options give
  // those.
  const kiln_picture& first = input->clip().shape;
  const kiln_pixel_format pixels =
      PictureOutput::ChooseFormat(options.output, first.format, options.pixel_format);
  const kiln_color& color = FormatTraits(first.format).is_rgb ? options.input.color : first.color;
  input->Request(pixels, FormatTraits(pixels).is_rgb
                             ? kiln_color{}
                             : kiln_color{.matrix = color.matrix, .range = color.range});
  input->HoldTo(PictureOutput::FixedBy(options.output, options.pixel_format));
  Report report(options, *input);
  FrameFeed feed(*input, PolicyOf(options, input->clip()));
  const OutputOptions output_options = OutputFor(options, *input);

  std::optional<FedFrame> frame = feed.Next();
  Clip decoded = input->clip();
  decoded.shape = frame->picture;
  // Y4M that states no matrix goes on stating none.
  if (!IsStated(first.color.matrix) && !decoded.states_matrix) decoded.shape.color.matrix = 0;
  const auto output = PictureOutput::Open(output_options, decoded);
  for (; frame; frame = feed.Next()) {
    output->Write(frame->picture, frame->index);
    report.Add(*frame, frame->coded_bytes);
  }
  output->Finish();
  const bool has_tag = format == "y4m" && !Y4mColorTag(decoded.shape.color).empty();
  return report.Finish(
      "decoded", format, feed, FormatTraits(pixels).has_alpha,
      DeviceOf(input->context(), input->backend()),
      has_tag ? "; other programs will not read the tag that holds its matrix, primaries and curve"
              : "");
}

}  // namespace kiln::cli
