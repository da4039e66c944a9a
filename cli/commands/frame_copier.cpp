#include "commands/frame_copier.hpp"

#include <fmt/ranges.h>

#include "commands/losses.hpp"
#include "ffmpeg/pictures.hpp"
#include "framekiln/movie.hpp"
#include "framekiln/prores.h"
#include "input/clip_differences.hpp"
#include "input/copied_stream.hpp"
#include "support/file_names.hpp"
#include "support/progress.hpp"

namespace kiln::cli {
namespace {

// Of the containers of ProRes that hold sound, only Matroska can go through a pipe.
std::string FormatOf(const OutputOptions& output) {
  std::string format = output.FormatOr("mkv");
  if (IsProresFormat(format) || format == "pwv1" || format == "null") return format;
  throw UsageError(
      fmt::format("cannot tell what to write to {}: end its name in .mov, .mxf, .mkv or .icpf for "
                  "ProRes, or in "
                  ".pwv1 for PyroWave, or give --format",
                  output.path));
}

InputOptions ForCopying(InputOptions options, const std::string& format) {
  options.reads_pictures = false;
  options.decodes_sound = IsMovieFormat(format);
  options.is_recorded = true;
  return options;
}

bool StatesColor(const kiln_color& color) {
  return IsStated(color.primaries) || IsStated(color.transfer) || IsStated(color.matrix);
}

}  // namespace

FrameCopier::FrameCopier(const Options& options)
    : options_(options),
      contexts_({.threads = 1, .max_pixels = options.context.max_pixels}),
      format_(FormatOf(options.output)),
      input_(VideoInput::Open(ForCopying(options.input, format_), contexts_)),
      stream_(CopiedStreamOf(*input_)),
      description_(&input_->reader()->stream()),
      new_labels_(NewLabels()) {
  const bool is_prores = stream_.codec == KILN_CODEC_PRORES;
  if (!is_prores && options.output.path == kPipe && options.output.format.empty()) format_ = "pwv1";
  if (format_ != "null" && is_prores != IsProresFormat(format_)) {
    throw FileError(
        input_->clip().name, "holds {}, which a .{} file cannot hold; write {}, or use encode",
        is_prores ? "ProRes" : "PyroWave", format_, is_prores ? ".mov, .mxf or .mkv" : ".pwv1");
  }
  const std::span<uint8_t> first = input_->reader()->WritableFrame();
  if (new_labels_) About(input_->clip().name, [&] { Relabel(*new_labels_, first); });
  const kiln_color own = Probe(stream_.codec, first).color;
  const kiln_color held = Overridden(own, stream_.color);
  loses_color_ =
      format_ == "icpf" && std::tie(own.primaries, own.transfer, own.matrix, own.range) !=
                               std::tie(held.primaries, held.transfer, held.matrix, held.range);
}

// A frame gets all of the container's colour, so that the two agree.
std::optional<kiln_stream_info> FrameCopier::NewLabels() const {
  const bool has_color = StatesColor(options_.input.color);
  const bool has_rate = options_.input.frame_rate.num != 0 && stream_.codec == KILN_CODEC_PRORES;
  if (!has_color && !has_rate) return std::nullopt;
  kiln_stream_info labels = stream_;
  if (!has_color) labels.color = {};
  if (!has_rate) labels.rate_numerator = 0;
  // Only its container can say that ProRes has the full range.
  if (stream_.codec == KILN_CODEC_PRORES) labels.color.range = KILN_RANGE_UNKNOWN;
  return labels;
}

void FrameCopier::Run() {
  // The feed must not read ahead, since the frame that is written is the one in the reader's hand.
  FrameFeed& feed = feed_.emplace(*input_, std::launch::deferred, format_ == "mxf");
  OutputOptions output = options_.output;
  output.rule.is_live = input_->tracks().is_live();
  const Timecodes timecodes(input_->clip(), input_->timeline(), feed.start());
  const WriterJob job{output,    format_, input_->clip(), stream_, input_->timeline().tick(),
                      timecodes, true};
  Progress progress(!options_.quiet);

  std::optional<FedFrame> fed;
  while ((fed = feed.Next())) {
    const std::span<uint8_t> frame = input_->reader()->WritableFrame();
    if (!Prepare(frame)) break;
    if (!writer_) {
      writer_ = CodedWriter::Open(job, contexts_.cpu(), frame, fed->time);
      span_.start = fed->time.start;
    }
    // A frame without bytes cannot be stored, so the one before is shown for its time too.
    if (!frame.empty()) writer_->Write(frame, fed->time);
    WriteSound(fed->sound);
    span_.duration = fed->time.end() - span_.start;
    progress.Show(++frames_, fed->share_done);
  }
  if (!fed) {
    for (auto sound = feed.MoreSound(); !sound.empty(); sound = feed.MoreSound()) WriteSound(sound);
  }
  writer_->Finish();
}

// Relabels the frame in hand. False if the output must end before it.
bool FrameCopier::Prepare(std::span<uint8_t> frame) {
  const std::string& name = input_->clip().name;
  auto own = Sized<kiln_stream_info>();
  if (kiln_probe(stream_.codec, frame.data(), frame.size(), &own) != KILN_OK) {
    if (damaged_frames_++ == 0)
      Note("{}: frame {} is damaged, and is copied as it is ({}); verify lists all such frames",
           name, input_->index(), kiln_last_error());
    is_whole_ = false;
    return true;
  }
  // Clips that another program has joined may each have a size or a description of their own.
  const bool is_resized = own.width != stream_.width || own.height != stream_.height;
  if (std::exchange(description_, &input_->reader()->stream()) != &input_->reader()->stream() ||
      is_resized) {
    kiln_stream_info later = CopiedStreamOf(*input_);
    later.width = own.width;
    later.height = own.height;
    if (const auto change = FindDifference(stream_, later)) {
      if (frames_ == 0)
        throw FileError(name, "frame {} is damaged: its size is {}, not {}", input_->index(),
                        change->second, change->first);
      Note(
          "{}: changes its {} from {} to {} at frame {}, so the output ends there; give --start {} "
          "for the rest",
          name, change->name, change->first, change->second, input_->index(), input_->index());
      is_whole_ = false;
      return false;
    }
  }
  if (new_labels_) About(name, [&] { Relabel(*new_labels_, frame); });
  return true;
}

void FrameCopier::WriteSound(const std::vector<SoundChunk>& sound) {
  for (const SoundChunk& chunk : sound) {
    writer_->WriteSound(chunk);
    if (chunk.track == 0) first_track_bytes_ += std::ssize(chunk.bytes);
  }
}

void FrameCopier::NoteLosses() const {
  std::vector<std::string> lost = ListLosses(*input_, *feed_, format_, true);
  if (loses_color_) lost.emplace_back("colour labels, where its frames state others");
  if (format_ != "mov" && input_->clip().presentation.alpha_mode != KILN_ALPHA_STRAIGHT)
    lost.emplace_back("label of premultiplied alpha");
  if (!lost.empty() && format_ != "null")
    Note("{} does not keep the input's {}", options_.output.path, fmt::join(lost, ", "));
  const std::optional<std::string> retimed = input_->reader()->retimed_clip();
  if (retimed && options_.input.timecode.empty() && IsMovieFormat(format_))
    Note("the timecode follows from the first clip, so {} does not keep its own", *retimed);
}

std::string FrameCopier::Summary() const {
  const char* profile = kiln_prores_name(stream_.profile);
  std::string summary =
      fmt::format("{} ({:.2f} s) of {}x{} {}", Count(frames_, "frame"),
                  static_cast<double>(span_.duration) * av_q2d(input_->timeline().tick()),
                  stream_.width, stream_.height, profile != nullptr ? profile : "PyroWave");
  if (first_track_bytes_ == 0) return summary;
  const SoundInfo& first = *std::ranges::find_if(input_->clip().sound, &SoundInfo::is_readable);
  const int64_t samples = first_track_bytes_ / SampleBytesOf(first);
  return fmt::format("{}, with {:.2f} s of sound in {}", summary,
                     static_cast<double>(samples) / first.sample_rate,
                     Count(std::ssize(input_->tracks().sound()), "track"));
}

}  // namespace kiln::cli
