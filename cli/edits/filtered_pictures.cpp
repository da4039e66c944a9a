#include "edits/filtered_pictures.hpp"

#include "ffmpeg/filter_graph.hpp"
#include "ffmpeg/labels.hpp"
#include "ffmpeg/pictures.hpp"
#include "ffmpeg/repacker.hpp"
#include "input/conversion.hpp"
#include "input/timecodes.hpp"

namespace kiln::cli {
namespace {

// Filters that make RGB need a matrix, so they are told the one that the library would assume.
kiln_color ColorForGraph(const kiln_picture& shape) {
  kiln_color color = shape.color;
  if (!FormatTraits(shape.format).is_rgb) color.matrix = kiln_picture_matrix(&shape);
  return color;
}

// A label that is to replace the source's may exist only at the rate that comes out. The frames
// then go in with none.
Timecodes TimecodesToFeed(const PictureSource& source, const std::string& label) {
  Clip clip = source.clip();
  if (!label.empty()) TrySetTimecode(label, source.timeline(), source.time().start, clip);
  return {clip, source.timeline(), 0};
}

// What a clip says beside its pictures holds only while the graph leaves that side of them alone.
void DropStaleLabels(const Clip& before, Clip& after) {
  Presentation& labels = after.presentation;
  labels.alpha_mode = KILN_ALPHA_STRAIGHT;
  if (SizeOf(after.shape) != SizeOf(before.shape)) {
    if (before.Crops(before.shape.width, before.shape.height)) after.AddExtra(kCleanAperture);
    labels.clean_aperture = {};
  }
  const auto is_changed = [&](uint32_t kiln_color::* code) {
    return IsStated(after.shape.color.*code) && after.shape.color.*code != before.shape.color.*code;
  };
  if (is_changed(&kiln_color::transfer)) labels.hdr = {};
  labels.DropCurves(is_changed(&kiln_color::transfer), is_changed(&kiln_color::primaries));
}

// The graph's clock starts at the first frame of the range, as FFmpeg's does. Times that come out
// are put back on the source's clock, so that the sound and the timecode stay in step.
class FilteredPictures final : public PictureSource {
 public:
  FilteredPictures(PictureSource& source, const Context& context, const InputOptions& options,
                   std::optional<kiln_field_order> field_order)
      : source_(source),
        context_(context),
        field_order_(field_order),
        graph_(options.edits.filter, context.Describe().threads),
        fed_color_(ColorForGraph(source.clip().shape)),
        fed_timecodes_(TimecodesToFeed(source, options.timecode)),
        fed_start_(source.time().start),
        clip_(source.clip()),
        index_(source.index()) {
    if (const AVRational rate = options.edits.constant_rate; rate.num != 0) {
      graph_.AddConstantRate(rate);
      // A clip that is shorter than one of the new frames would give none.
      fed_end_ = av_rescale_q_rnd(1, av_inv_q(rate), source.timeline().tick(), AV_ROUND_UP);
    }
    HoldTo({});
    graph_.Start(*EmptyFrame(), source.timeline().tick(), av_inv_q(FramePeriodOf(clip_)),
                 clip_.name);
    if (!Pull()) throw FileError(clip_.name, "has no frame left after --filter");
    DescribePictures();
    DescribeTiming(options);
  }

  [[nodiscard]] const Clip& clip() const override { return clip_; }
  [[nodiscard]] const Timeline& timeline() const override { return *timeline_; }
  [[nodiscard]] int64_t output_start() const override { return output_start_; }
  [[nodiscard]] int64_t index() const override { return index_; }
  [[nodiscard]] FrameTime time() const override { return time_; }

  void Request(kiln_pixel_format format, const kiln_color& color) override {
    conversion_.Request(format, color);
  }

  // The graph is set up for one format and one colour, so it holds the source to those too.
  void HoldTo(FixedByOutput fixed) override {
    source_.HoldTo({.samples = std::identity(), .aspect = fixed.aspect, .color = true});
    fixed_ = std::move(fixed);
  }

  const kiln_picture* Next() override {
    if (!std::exchange(is_unseen_, false)) {
      if (!Pull()) return nullptr;
      ++index_;
      time_ = timeline_->Place(Stamp());
      if (const auto change =
              FindChange(clip_, fixed_, picture_, frame_->sample_aspect_ratio, context_))
        throw FileError(clip_.name, "changes {} at frame {} of what the filter gives", *change,
                        index_);
    }
    return conversion_.Apply(context_, picture_, SizeOf(picture_), clip_.name);
  }

 private:
  // With the labels of all that go in, but without planes.
  [[nodiscard]] AvOwner<AVFrame> EmptyFrame() const {
    AvOwner<AVFrame> frame = FrameOf({.format = source_.clip().shape.format,
                                      .width = source_.clip().shape.width,
                                      .height = source_.clip().shape.height});
    SetColor(fed_color_, *frame);
    frame->sample_aspect_ratio = source_.clip().aspect;
    return frame;
  }

  // Filters keep frames and write to them, so each gets a copy. Any scaling is done on the way.
  [[nodiscard]] AvOwner<AVFrame> FrameFor(kiln_picture picture) const {
    AvOwner<AVFrame> frame = EmptyFrame();
    CheckAv(av_frame_get_buffer(frame.get(), 0), clip_.name, "allocate a picture");
    picture.field_order = field_order_.value_or(picture.field_order);
    kiln_picture copy = PictureOf(*frame);
    copy.color = source_.clip().shape.color;
    About(clip_.name, [&] { Check(kiln_picture_convert(context_.get(), &picture, &copy)); });
    SetFieldOrder(picture.field_order, *frame);
    const FrameTime time = source_.time();
    frame->pts = time.start - fed_start_;
    DurationOf(*frame) = time.duration;
    WriteLabels(source_.clip(), fed_timecodes_.At(time.start), *frame);
    return frame;
  }

  // Feeds the graph until a frame comes out. False at the end.
  bool Pull() {
    AvOwner<AVFrame> frame = graph_.Receive();
    for (; !frame; frame = graph_.Receive()) {
      if (graph_.has_ended() || !fed_end_) return false;
      if (const kiln_picture* picture = source_.Next()) {
        graph_.Send(FrameFor(*picture));
        fed_end_ = std::max(*fed_end_, source_.time().end() - fed_start_);
      } else {
        graph_.Close(*std::exchange(fed_end_, std::nullopt));
      }
    }
    last_frame_ = std::exchange(frame_, repacker_.ToShared(*frame, nullptr, clip_.name));
    picture_ = PictureOf(*frame_);
    picture_.color = ColorFromGraph(*frame);
    picture_.field_order = FieldOrderOf(*frame, AV_FIELD_UNKNOWN);
    return true;
  }

  [[nodiscard]] kiln_color ColorFromGraph(const AVFrame& frame) const {
    // Some filters pass no labels on. Their samples are then as they came, unless they have been
    // RGB: libswscale's default is BT.601.
    kiln_color assumed = fed_color_;
    if (graph_.has_rgb()) {
      assumed.matrix = KILN_MATRIX_BT601;
      assumed.range = KILN_RANGE_LIMITED;
    }
    kiln_color color = Overridden(assumed, ColorOf(frame));
    if (FormatTraits(picture_.format).is_rgb) return {color.primaries, color.transfer};
    // A matrix that was only assumed stays unstated, if the same will be assumed again.
    const kiln_color& own = source_.clip().shape.color;
    kiln_picture unstated = picture_;
    unstated.color = {color.primaries};
    if (!IsStated(own.matrix) && color.matrix == fed_color_.matrix &&
        color.matrix == kiln_picture_matrix(&unstated))
      color.matrix = own.matrix;
    return color;
  }

  void DescribePictures() {
    clip_.shape = picture_;
    clip_.aspect =
        frame_->sample_aspect_ratio.num > 0 ? frame_->sample_aspect_ratio : AVRational{0, 1};
    clip_.states_matrix =
        clip_.states_matrix || picture_.color.matrix != source_.clip().shape.color.matrix;
    DropStaleLabels(source_.clip(), clip_);
  }

  void DescribeTiming(const InputOptions& options) {
    const AVRational fed_tick = source_.timeline().tick();
    const AVRational rate = graph_.rate();
    const bool keeps_rate = rate.num == 0 || av_cmp_q(av_inv_q(rate), FramePeriodOf(clip_)) == 0;
    keeps_durations_ = keeps_rate && options.edits.constant_rate.num == 0 &&
                       av_cmp_q(graph_.time_base(), fed_tick) == 0;
    if (rate.num != 0 && !keeps_durations_) {
      clip_.rate_numerator = rate.num;
      clip_.rate_denominator = rate.den;
    }
    // Both clocks count whole numbers of this.
    clip_.time_base = av_gcd_q(fed_tick, graph_.time_base(), INT32_MAX, AV_TIME_BASE_Q);
    clip_.origin = 0;
    clip_.longest_gap_seconds = Clip().longest_gap_seconds;
    clip_.pulldown_rate = {0, 1};
    if (frame_->pts == AV_NOPTS_VALUE) frame_->pts = 0;
    const FrameTime stamp = Stamp();
    time_ = timeline_.emplace(clip_, stamp.start).Place(stamp);
    const bool keeps_start = source_.output_start() == 0 && frame_->pts == 0;
    output_start_ = keeps_start ? 0 : time_.start;
    if (options.timecode.empty()) {
      CarryTimecode(source_.clip(), source_.timeline(),
                    av_rescale_q(stamp.start, clip_.time_base, fed_tick), clip_);
    } else {
      SetTimecode(options.timecode, *timeline_, time_.start, clip_);
    }
  }

  // Of the frame in hand, in the clip's time base. Older filters leave durations as they were when
  // they change the timing.
  [[nodiscard]] FrameTime Stamp() const {
    if (frame_->pts == AV_NOPTS_VALUE) return {};
    return {av_sat_add64(av_rescale_q(fed_start_, source_.timeline().tick(), clip_.time_base),
                         av_rescale_q(frame_->pts, graph_.time_base(), clip_.time_base)),
            keeps_durations_ ? DurationOf(*frame_) : 0};
  }

  PictureSource& source_;
  Context context_;
  std::optional<kiln_field_order> field_order_;
  FilterGraph graph_;
  kiln_color fed_color_;
  Timecodes fed_timecodes_;
  int64_t fed_start_;
  std::optional<int64_t> fed_end_ = 0;  // Nothing once the graph has been told of it.

  Clip clip_;
  std::optional<Timeline> timeline_;
  int64_t output_start_ = 0;
  bool keeps_durations_ = false;
  FixedByOutput fixed_;
  Repacker repacker_;
  Conversion conversion_;
  AvOwner<AVFrame> frame_;
  AvOwner<AVFrame> last_frame_;  // Its samples may still be in use.
  kiln_picture picture_{};
  int64_t index_;
  FrameTime time_;
  bool is_unseen_ = true;  // Whether the picture in hand has yet to be returned.
};

}  // namespace

std::unique_ptr<PictureSource> Filter(PictureSource& source, const Context& context,
                                      const InputOptions& options,
                                      std::optional<kiln_field_order> field_order) {
  return std::make_unique<FilteredPictures>(source, context, options, field_order);
}

}  // namespace kiln::cli
