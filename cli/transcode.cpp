// The encode and decode commands.

#include <fmt/ranges.h>

#include "clip_encoder.hpp"
#include "commands.hpp"
#include "formats.hpp"
#include "prores_writer.hpp"
#include "pwv1.hpp"
#include "timing.hpp"

namespace kiln::cli {
namespace {

void NoteLosses(const Options& options, const std::vector<std::string>& lost) {
  if (lost.empty() || options.quiet || options.output.path.empty()) return;
  Note("{} does not keep the input's {}", options.output.path, fmt::join(lost, ", "));
}

std::vector<std::string> LostInStream(const Clip& clip, const kiln_stream_info& stream) {
  const bool is_pyrowave = stream.codec == KILN_CODEC_PYROWAVE;
  std::vector<std::string> lost;
  if (clip.has_sound) lost.emplace_back("sound");
  if (FormatTraits(clip.shape.format).has_alpha && stream.alpha_depth == 0)
    lost.emplace_back("alpha");
  if (is_pyrowave && clip.shape.field_order != KILN_PROGRESSIVE) lost.emplace_back("field order");
  if (is_pyrowave && clip.aspect_numerator != clip.aspect_denominator)
    lost.emplace_back("pixel aspect");
  if (clip.is_rotated) lost.emplace_back("rotation");
  return lost;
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

std::unique_ptr<CodedWriter> OpenWriter(const OutputOptions& output, const Clip& clip,
                                        const kiln_stream_info& stream, CodedFrame first_frame) {
  if (output.format == "null") return nullptr;
  if (stream.codec == KILN_CODEC_PRORES)
    return WriteProres(output, clip, stream.profile, first_frame);
  return WritePwv1(output.path, output.rule, stream);
}

std::vector<std::string> LostInPictures(const Clip& clip, kiln_pixel_format format) {
  std::vector<std::string> lost;
  if (FormatTraits(clip.shape.format).has_alpha && !FormatTraits(format).has_alpha) {
    lost.emplace_back("alpha");
  }
  const kiln_color& color = clip.shape.color;
  if (color.primaries == KILN_PRIMARIES_BT2020 || color.transfer == KILN_TRANSFER_PQ ||
      color.transfer == KILN_TRANSFER_HLG) {
    lost.emplace_back("labels for wide colour or HDR");
  }
  return lost;
}

// What a run did, for its last line.
class Tally {
 public:
  [[nodiscard]] bool is_empty() const { return frames_ == 0; }

  void Add(size_t coded_bytes) {
    ++frames_;
    bytes_ += coded_bytes;
  }

  void Report(const char* verb, const Clip& clip, const Context& context) const {
    const auto frames = static_cast<double>(frames_);
    const double mean = static_cast<double>(bytes_) / frames;
    std::string size = bytes_ != 0 ? fmt::format(", {:.0f} bytes each", mean) : "";
    if (bytes_ != 0 && clip.rate_numerator != 0) {
      size += fmt::format(" ({:.1f} Mbit/s)", 8e-6 * mean * clip.frame_rate());
    }
    Note("{} {} of {}x{}{}, at {:.0f} fps on {}", verb, Count(frames_, "frame"), clip.shape.width,
         clip.shape.height, size, frames / stopwatch_.seconds(), DeviceOf(context));
  }

 private:
  Stopwatch stopwatch_;
  int64_t frames_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace

ExitStatus Encode(const Options& options) {
  const kiln_codec codec = CodecFor(options);
  Contexts contexts(options.context);
  const auto input = VideoInput::Open(options.input, contexts);
  const Context& context = contexts.For(codec);
  ClipEncoder encoder(context, codec, input->clip(), options);
  std::unique_ptr<CodedWriter> writer;

  Tally tally;
  while (const kiln_picture* picture = input->Next()) {
    const CodedFrame frame = encoder.Encode(*picture);
    if (tally.is_empty()) {
      writer = OpenWriter(options.output, input->clip(), encoder.stream(), frame);
      NoteLosses(options, LostInStream(input->clip(), encoder.stream()));
    }
    if (writer) writer->Write(frame);
    tally.Add(frame.size());
  }
  if (writer) writer->Finish();
  if (!options.quiet) tally.Report("encoded", input->clip(), context);
  return input->is_damaged() ? kFailed : kDone;
}

ExitStatus Decode(const Options& options) {
  PictureOutput::CheckKind(options.output);
  Contexts contexts(options.context);
  const auto input = VideoInput::Open(options.input, contexts);
  const kiln_pixel_format format =
      PictureOutput::ChooseFormat(options.output, input->clip().shape.format, options.pixel_format);
  input->Request(format, {});
  if (options.input.link && input->link() == nullptr)
    throw UsageError("only PyroWave goes through a link with --loss");
  if (options.input.reduction != 1 &&
      (input->stream() == nullptr || input->stream()->codec != KILN_CODEC_PRORES))
    throw UsageError("only ProRes decodes at another --size");

  Tally tally;
  const kiln_picture* picture = input->Next();
  Clip decoded = input->clip();
  decoded.shape = *picture;
  OutputOptions output_options = options.output;
  output_options.threads = input->context().Describe().threads;
  const auto output = PictureOutput::Open(output_options, decoded);
  NoteLosses(options, LostInPictures(input->clip(), format));
  for (; picture != nullptr; picture = input->Next()) {
    output->Write(*picture, input->index());
    tally.Add(input->coded_frame().size());
  }
  output->Finish();
  if (input->link() != nullptr) Note("{}", input->link()->Summary());
  if (!options.quiet) tally.Report("decoded", decoded, input->context());
  return input->is_damaged() ? kFailed : kDone;
}

}  // namespace kiln::cli
