// The compare and quality commands.

#include "commands/commands.hpp"
#include "commands/quality_report.hpp"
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
        report_(options, format_) {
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

  // `measure` tells what else is known of the coded frame in hand, given its source.
  template <class Measure>
  ExitStatus Run(Measure measure) {
    for (int64_t frames = 0;; ++frames) {
      const kiln_picture* a = first_->Next();
      const kiln_picture* b = second_->Next();
      if (a == nullptr || b == nullptr) {
        if (a != b) {
          Note("{} ends after {}, before the other input",
               (a == nullptr ? first_ : second_)->clip().name, Count(frames, "frame"));
        }
        return report_.Finish(a == b && !first_->is_damaged() && !second_->is_damaged()) ? kDone
                                                                                         : kFailed;
      }
      Differences differences(format_);
      differences.Add(*a, *b);
      report_.Add(first_->index(), differences, measure(*a));
    }
  }

 private:
  // It gets the same numbers of frames, whatever its own timecode is.
  [[nodiscard]] std::unique_ptr<VideoInput> OpenSecond(const Options& options,
                                                       Contexts& contexts) const {
    const InputOptions& range = first_->options();
    return VideoInput::Open({.path = options.second_input,
                             .start = range.start,
                             .frames = range.frames,
                             .end_timecode = range.end_timecode,
                             .max_pixels = range.max_pixels},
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
  QualityReport report_;
};

}  // namespace

ExitStatus Compare(const Options& options) {
  Contexts contexts(options.context);
  return Comparison(options, contexts).Run([](const kiln_picture& /*first*/) {
    return std::nullopt;
  });
}

ExitStatus Quality(const Options& options) {
  Contexts contexts(options.context);
  Comparison comparison(options, contexts);
  const VideoInput& coded = comparison.second();
  const kiln_stream_info* stream = coded.stream();
  if (stream == nullptr) {
    throw FileError(coded.clip().name, "is not a stream of Framekiln's codecs; use compare");
  }

  return comparison.Run([&](const kiln_picture& source) {
    const CodedFrame frame = coded.reader()->Frame();
    CodingFacts facts{.bytes = frame.size()};
    if (stream->codec != KILN_CODEC_PYROWAVE) return facts;
    double errors[3];
    About(coded.clip().name, [&] {
      Check(kiln_pyrowave_weighted_error(contexts.cpu().get(), stream, &source, frame.data(),
                                         frame.size(), errors));
    });
    facts.weighted_error = errors[0] + errors[1] + errors[2];
    return facts;
  });
}

}  // namespace kiln::cli
