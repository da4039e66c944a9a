// The encode and decode commands.

#include <fmt/ranges.h>

#include "clip_encoder.hpp"
#include "commands.hpp"
#include "formats.hpp"
#include "pwv1.hpp"
#include "timing.hpp"

namespace kiln::cli {
namespace {

void NoteLosses(const Options& options, const std::vector<std::string>& lost) {
  if (lost.empty() || options.quiet || options.output.path.empty()) return;
  Note("{} does not keep the input's {}", options.output.path, fmt::join(lost, ", "));
}

std::vector<std::string> LostInPwv1(const Clip& clip) {
  std::vector<std::string> lost;
  if (clip.has_sound) lost.emplace_back("sound");
  if (FormatTraits(clip.shape.format).has_alpha) lost.emplace_back("alpha");
  if (clip.shape.field_order != KILN_PROGRESSIVE) lost.emplace_back("field order");
  if (clip.aspect_numerator != clip.aspect_denominator) lost.emplace_back("pixel aspect");
  if (clip.is_rotated) lost.emplace_back("rotation");
  return lost;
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
  const std::string format = options.output.FormatOr("pwv1");
  if (format != "pwv1" && format != "null") {
    throw UsageError(
        fmt::format("cannot tell what to write to {}: end its name in .pwv1, or give --format",
                    options.output.path));
  }
  const Context context(options.context);
  const auto input = VideoInput::Open(options.input, context);
  ClipEncoder encoder(context, input->clip(), options);
  std::unique_ptr<CodedWriter> writer;
  if (format != "null")
    writer = WritePwv1(options.output.path, options.output.rule, encoder.stream());
  NoteLosses(options, LostInPwv1(input->clip()));

  Tally tally;
  while (const kiln_picture* picture = input->Next()) {
    const CodedFrame frame = encoder.Encode(*picture);
    if (writer) writer->Write(frame);
    tally.Add(frame.size());
  }
  if (writer) writer->Finish();
  if (!options.quiet) tally.Report("encoded", input->clip(), context);
  return input->is_damaged() ? kFailed : kDone;
}

ExitStatus Decode(const Options& options) {
  PictureOutput::CheckKind(options.output);
  const Context context(options.context);
  const auto input = VideoInput::Open(options.input, context);
  const kiln_pixel_format format =
      PictureOutput::ChooseFormat(options.output, input->clip().shape.format, options.pixel_format);
  input->Request(format, {});

  Tally tally;
  const kiln_picture* picture = input->Next();
  Clip decoded = input->clip();
  decoded.shape = *picture;
  const auto output = PictureOutput::Open(options.output, decoded);
  NoteLosses(options, LostInPictures(input->clip(), format));
  for (; picture != nullptr; picture = input->Next()) {
    output->Write(*picture, input->index());
    tally.Add(input->coded_frame().size());
  }
  output->Finish();
  if (!options.quiet) tally.Report("decoded", decoded, context);
  return input->is_damaged() ? kFailed : kDone;
}

}  // namespace kiln::cli
