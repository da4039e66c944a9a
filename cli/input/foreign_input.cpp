#include "input/foreign_input.hpp"

#include <utility>

#include "ffmpeg/labels.hpp"
#include "ffmpeg/pictures.hpp"
#include "ffmpeg/repacker.hpp"
#include "ffmpeg/video_decoder.hpp"
#include "input/linear_light.hpp"
#include "support/interrupts.hpp"
#include "support/messages.hpp"

namespace kiln::cli {
namespace {

// In pulldown at least every other frame repeats a field.
constexpr int kMostFramesBetweenRepeats = 2;

class ForeignInput final : public VideoInput {
 public:
  ForeignInput(std::unique_ptr<Demuxer> demuxer, const InputOptions& options,
               const Context& context)
      : VideoInput(options, context), demuxer_(std::move(demuxer)) {
    clip_ = demuxer_->clip();
    const VideoDecoder::Options decoding{
        options.reads_pictures ? options.start : INT64_MAX, options.max_pixels,
        context.Describe().threads, [this](const std::string& message) { ReportDamage(message); }};
    video_.emplace(*demuxer_, decoding);
    alpha_demuxer_ = demuxer_->OpenAlpha(options.max_pixels);
    if (alpha_demuxer_) alpha_.emplace(*alpha_demuxer_, decoding);
    first_aspect_ = video_->frame().sample_aspect_ratio;
    ReadTimecode(video_->frame(), clip_);
    if (!options.reads_pictures) DescribeCurrent();
  }

  [[nodiscard]] Tracks& tracks() const override { return *demuxer_; }

 private:
  std::optional<FrameTime> Advance() override {
    is_viewed_ = false;
    const std::optional<FrameTime> stamp = video_->Advance();
    if (stamp && alpha_ && !alpha_->Advance())
      throw FileError(clip_.name, "has no alpha for frame {}", index() + 1);
    const bool is_before_range = index() + 1 < options_.start;
    frames_since_repeat_ =
        video_->frame().repeat_pict != 0 || is_before_range ? 0 : frames_since_repeat_ + 1;
    return stamp;
  }

  void DescribeCurrent() override {
    clip_.is_linear_light = IsLinearLight(static_cast<AVPixelFormat>(video_->frame().format));
    ReadLabels(video_->frame(), clip_);
    video_->image_labels().AddTo(clip_.presentation);
    clip_.shape = View();
    clip_.aspect = Aspect();
    clip_.states_matrix = FormatTraits(clip_.shape.format).is_rgb || IsStated(StatedColor().matrix);
  }

  // The container's holds for as long as the frames keep the one that they started with.
  [[nodiscard]] AVRational Aspect() const {
    const AVRational own = video_->frame().sample_aspect_ratio;
    const AVRational stated = demuxer_->clip().aspect;
    const bool has_changed =
        own.num > 0 && first_aspect_.num > 0 && av_cmp_q(own, first_aspect_) != 0;
    return has_changed || (stated.num == 0 && own.num > 0) ? own : stated;
  }

  [[nodiscard]] kiln_color StatedColor() const {
    const AVFrame& frame = video_->frame();
    const AVCodecID codec = demuxer_->video().codecpar->codec_id;
    kiln_color color = ColorOf(frame);
    // DPX's writers say "linear" of anything that is not logarithmic.
    if (codec == AV_CODEC_ID_DPX && color.transfer == AVCOL_TRC_LINEAR) color.transfer = 0;
    if (codec == AV_CODEC_ID_MJPEG && !IsStated(color.matrix)) color.matrix = KILN_MATRIX_BT601;
    // Grey is full range, except where it is the luma of a video.
    const bool is_video = clip_.container == "yuv4mpegpipe" ||
                          (avcodec_descriptor_get(codec)->props & AV_CODEC_PROP_REORDER) != 0;
    if (IsGrey(frame) && color.range == KILN_RANGE_UNKNOWN && !is_video)
      color.range = KILN_RANGE_FULL;
    color = Overridden(Overridden(color, video_->image_labels().color), demuxer_->color());
    return Overridden(color, options_.color);
  }

  [[nodiscard]] kiln_field_order FieldOrder() const {
    const bool is_film = demuxer_->clip().pulldown_rate.num != 0;
    if (is_film && frames_since_repeat_ <= kMostFramesBetweenRepeats) return KILN_PROGRESSIVE;
    return FieldOrderOf(video_->frame(),
                        is_film ? AV_FIELD_UNKNOWN : demuxer_->video().codecpar->field_order);
  }

  const kiln_picture& View() {
    if (std::exchange(is_viewed_, true)) return picture_;
    const AVFrame& frame = video_->frame();
    const ImageLabels& image = video_->image_labels();
    if (image.has_more_pages) {
      throw FileError(demuxer_->ImageName(frame.pts).value_or(clip_.name),
                      "has several pages, of which only the first would be read; save each as a "
                      "numbered image");
    }
    last_viewed_ = std::move(viewed_);
    kiln_color color = StatedColor();
    if (IsLinearLight(static_cast<AVPixelFormat>(frame.format))) {
      if (!curve_) curve_.emplace(options_.color.transfer);
      viewed_ = curve_->Encode(frame, clip_.name);
      color.transfer = viewed_->color_trc;
    } else {
      viewed_ = repacker_.ToShared(frame, alpha_ ? &alpha_->frame() : nullptr, clip_.name);
    }
    picture_ = PictureOf(*viewed_);
    picture_.color = color;
    picture_.field_order = FieldOrder();
    // Programs pass their own samples around as Y4M or raw, so there those are kept as they are.
    const bool keeps_samples = clip_.container == "yuv4mpegpipe" || options_.raw;
    if (!FormatTraits(picture_.format).is_rgb && !keeps_samples && !IsStated(color.matrix))
      picture_.color.matrix = kiln_picture_matrix(&picture_);
    return picture_;
  }

  void Straighten() {
    // No output of ours has a label for images' premultiplied alpha that every reader heeds.
    const bool is_image =
        video_->image_labels().is_premultiplied || demuxer_->has_premultiplied_alpha();
    if (!(is_image && keeps_alpha()) && !needs_straightening()) return;
    CheckAv(av_frame_make_writable(viewed_.get()), clip_.name, "copy a picture");
    std::ranges::copy(PictureOf(*viewed_).planes, picture_.planes);
    Check(kiln_picture_straighten(
        context_.get(), &picture_,
        is_image ? KILN_ALPHA_PREMULTIPLIED : clip_.presentation.alpha_mode));
  }

  const kiln_picture* CurrentPicture() override {
    if (video_->is_frame_damaged()) {
      if (WasInterrupted()) return nullptr;
      ReportDamage(fmt::format("frame {} is damaged", index()));
    }
    CheckChange(View(), Aspect());
    Straighten();
    return &picture_;
  }

  std::unique_ptr<Demuxer> demuxer_;
  std::optional<VideoDecoder> video_;
  std::unique_ptr<Demuxer> alpha_demuxer_;
  std::optional<VideoDecoder> alpha_;
  AVRational first_aspect_{};
  int frames_since_repeat_ = 0;
  Repacker repacker_;
  std::optional<CurveEncoder> curve_;
  bool is_viewed_ = false;
  AvOwner<AVFrame> viewed_;
  AvOwner<AVFrame> last_viewed_;
  kiln_picture picture_{};
};

}  // namespace

std::unique_ptr<VideoInput> OpenForeignInput(std::unique_ptr<Demuxer> demuxer,
                                             const InputOptions& options, const Context& context) {
  return std::make_unique<ForeignInput>(std::move(demuxer), options, context);
}

std::unique_ptr<VideoInput> OpenRawInput(const InputOptions& options, const Context& context) {
  auto file = std::make_unique<InputFile>(options.path);
  if (file->is_live() && options.is_recorded) EndLiveInputOnInterrupt();
  if (file->Peek(1).empty()) throw FileError(file->name(), "is empty");
  return OpenForeignInput(
      std::make_unique<Demuxer>(std::move(file), *options.raw, options.max_pixels), options,
      context);
}

}  // namespace kiln::cli
