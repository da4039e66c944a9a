// The compare and quality commands.

#include <limits>

#include "commands/commands.hpp"
#include "commands/differences.hpp"
#include "ffmpeg/pictures.hpp"
#include "framekiln/pyrowave.h"

namespace kiln::cli {
namespace {

// The first's format, with the second's chroma if it has more: reducing that would blur it.
kiln_pixel_format CommonFormat(const VideoInput& first, const VideoInput& second) {
  const FormatTraits a(first.clip().shape.format);
  const FormatTraits b(second.clip().shape.format);
  if (b.chroma <= a.chroma) return first.clip().shape.format;
  return PlanarFormat(b.chroma, a.depth, a.has_alpha);
}

// Two inputs read side by side, the second in the colour of the first.
class Comparison {
 public:
  Comparison(const Options& options, Contexts& contexts)
      : first_(VideoInput::Open(options.input, contexts)),
        second_(OpenSecond(options, contexts)),
        format_(CommonFormat(*first_, *second_)),
        differences_(format_) {
    const kiln_picture& shape = first_->clip().shape;
    const kiln_picture& other = second_->clip().shape;
    if (shape.width != other.width || shape.height != other.height) {
      throw FileError(second_->clip().name, "is {}x{}, but {} is {}x{}", other.width, other.height,
                      first_->clip().name, shape.width, shape.height);
    }
    const kiln_color color = FormatTraits(shape.format).is_rgb
                                 ? kiln_color{}
                                 : kiln_color{.matrix = shape.color.matrix,
                                              .range = shape.color.range,
                                              .siting = shape.color.siting};
    if (format_ != shape.format) first_->Request(format_, {});
    second_->Request(format_, color);
    NoteConversion(first_->clip(), color);
    NoteConversion(second_->clip(), color);
  }

  [[nodiscard]] const VideoInput& second() const { return *second_; }
  [[nodiscard]] int64_t frames() const { return frames_; }
  [[nodiscard]] bool is_sound() const {
    return !lengths_differ_ && !first_->is_damaged() && !second_->is_damaged();
  }

  // Compares a pair of pictures and returns the first, or null at the end.
  const kiln_picture* Next() {
    const kiln_picture* a = first_->Next();
    const kiln_picture* b = second_->Next();
    lengths_differ_ = (a == nullptr) != (b == nullptr);
    if (lengths_differ_) {
      Note("{} ends after {}, before the other input",
           (a == nullptr ? first_ : second_)->clip().name, Count(frames_, "frame"));
    }
    if (a == nullptr || b == nullptr) return nullptr;
    if (const Differences::Worst worst = differences_.Add(*a, *b); worst.psnr < worst_.psnr) {
      worst_ = worst;
      worst_frame_ = first_->index();
    }
    ++frames_;
    return a;
  }

  void Print() const {
    fmt::print("frames: {}\n", frames_);
    for (int c = 0; c < differences_.component_count(); ++c) {
      fmt::print("PSNR {}: {:.2f} dB, largest difference {}\n", differences_.NameOf(c),
                 differences_.Psnr(c), differences_.Largest(c));
    }
    fmt::print("PSNR overall: {:.2f} dB\n", differences_.OverallPsnr());
    if (worst_frame_ >= 0)
      fmt::print("worst frame: {}, with {} at {:.2f} dB\n", worst_frame_,
                 differences_.NameOf(worst_.component), worst_.psnr);
  }

  // Says so if a frame is not.
  [[nodiscard]] bool AllFramesReach(double psnr) const {
    if (worst_.psnr < psnr)
      Note("{} is below {} dB in frame {}", differences_.NameOf(worst_.component), psnr,
           worst_frame_);
    return worst_.psnr >= psnr;
  }

 private:
  static std::unique_ptr<VideoInput> OpenSecond(const Options& options, Contexts& contexts) {
    return VideoInput::Open({.path = options.second_input,
                             .start = options.input.start,
                             .frames = options.input.frames,
                             .max_pixels = options.input.max_pixels},
                            contexts);
  }

  void NoteConversion(const Clip& clip, const kiln_color& color) const {
    if (clip.shape.format != format_)
      Note("{} is converted from {} to {} to be compared", clip.name, NameOf(clip.shape.format),
           NameOf(format_));
    if (!FormatTraits(clip.shape.format).is_rgb && ChangesSamples(clip.shape.color, color))
      Note("{} is converted to the other's matrix and range to be compared", clip.name);
  }

  std::unique_ptr<VideoInput> first_;
  std::unique_ptr<VideoInput> second_;
  kiln_pixel_format format_;
  Differences differences_;
  Differences::Worst worst_{0, std::numeric_limits<double>::infinity()};
  int64_t worst_frame_ = -1;
  int64_t frames_ = 0;
  bool lengths_differ_ = false;
};

}  // namespace

ExitStatus Compare(const Options& options) {
  Contexts contexts(options.context);
  Comparison comparison(options, contexts);
  while (comparison.Next() != nullptr) {
  }
  comparison.Print();

  if (options.min_psnr && !comparison.AllFramesReach(*options.min_psnr)) return kFailed;
  return comparison.is_sound() ? kDone : kFailed;
}

ExitStatus Quality(const Options& options) {
  Contexts contexts(options.context);
  Comparison comparison(options, contexts);
  const VideoInput& coded = comparison.second();
  const kiln_stream_info* stream = coded.stream();
  if (stream == nullptr) {
    throw FileError(coded.clip().name, "is not a stream of Framekiln's codecs; use compare");
  }

  const bool has_weighted_error = stream->codec == KILN_CODEC_PYROWAVE;
  size_t bytes = 0;
  double weighted_error = 0;
  while (const kiln_picture* source = comparison.Next()) {
    const CodedFrame frame = coded.reader()->Frame();
    bytes += frame.size();
    if (!has_weighted_error) continue;
    double errors[3];
    About(coded.clip().name, [&] {
      Check(kiln_pyrowave_weighted_error(contexts.cpu().get(), stream, source, frame.data(),
                                         frame.size(), errors));
    });
    weighted_error += errors[0] + errors[1] + errors[2];
  }
  comparison.Print();
  fmt::print("bytes a frame: {}\n", bytes / comparison.frames());
  if (has_weighted_error)
    fmt::print("weighted error: {:.4e}\n",
               weighted_error / static_cast<double>(comparison.frames()));
  return comparison.is_sound() ? kDone : kFailed;
}

}  // namespace kiln::cli
