// Pictures from any file: those that the library decodes, and those that FFmpeg's libraries do.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "input/changes.hpp"
#include "input/clip.hpp"
#include "input/coded_reader.hpp"
#include "input/input_options.hpp"
#include "input/range.hpp"
#include "support/contexts.hpp"

namespace kiln::cli {

// Lets a picture be filled while the one before is still in use.
class PicturePair {
 public:
  // Null until one has been kept.
  [[nodiscard]] const Picture* newest() const { return newest_ ? &*newest_ : nullptr; }
  Picture& Spare(const Context& context, kiln_pixel_format format, const kiln_picture& size) {
    if (!spare_ || spare_->format != format || spare_->width != size.width ||
        spare_->height != size.height)
      spare_.emplace(context, format, size.width, size.height);
    return *spare_;
  }
  void KeepSpare() { std::swap(newest_, spare_); }

 private:
  std::optional<Picture> newest_;
  std::optional<Picture> spare_;
};

class VideoInput {
 public:
  // Reads as far as the first frame in the range, which the clip then describes.
  static std::unique_ptr<VideoInput> Open(const InputOptions& options, Contexts& contexts);
  virtual ~VideoInput() = default;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Clip& clip() const { return clip_; }
  [[nodiscard]] const InputOptions& options() const { return options_; }
  [[nodiscard]] virtual Tracks& tracks() const = 0;
  [[nodiscard]] virtual kiln_backend backend() const { return KILN_BACKEND_CPU; }
  // Both are null unless the library decodes this input.
  [[nodiscard]] virtual const kiln_stream_info* stream() const { return nullptr; }
  [[nodiscard]] virtual CodedReader* reader() const { return nullptr; }
  // Null unless the options ask for one.
  [[nodiscard]] virtual const LossyLink* link() const { return nullptr; }

  // Makes pictures come in this format, and in this colour as far as it is known, with their planes
  // back to back.
  void Request(kiln_pixel_format format, const kiln_color& color);
  // Ends the input, as damage does, at a picture that such an output could not hold.
  void HoldTo(FixedByOutput fixed) { fixed_ = std::move(fixed); }
  // Premultiplied colours are straightened, unless the output labels them as the clip does, or has
  // no alpha and so wants their background.
  void KeepAlphaMode() { keeps_alpha_mode_ = true; }
  void DropAlpha() { keeps_alpha_ = false; }

  // Valid until the next call, and its samples until the one after. Null at the end. Damage is
  // reported on standard error, and a cut ends the input after its whole frames. Throws if there is
  // no picture at all.
  const kiln_picture* Next();
  // Moves to the next frame of the range, or at first to its first, without decoding it where that
  // can be avoided. False at the end.
  bool Skip();
  // The number of the picture last returned, from 0.
  [[nodiscard]] int64_t index() const { return index_; }
  // Its time, in the timeline's ticks.
  [[nodiscard]] FrameTime time() const { return time_; }
  [[nodiscard]] const Timeline& timeline() const { return *timeline_; }
  // As against the end of the range that was asked for.
  [[nodiscard]] bool reached_end() const { return reached_end_; }

  // The time at which an output starts. That is the range's first frame, except that a clip which
  // is read from its start keeps the sound that it has before that frame.
  [[nodiscard]] int64_t output_start() const { return output_start_; }

  // Before any is taken: leaves out the sound before this time, and has the clip describe the rest.
  void StartSoundAt(int64_t time);
  // After the last picture, reads on until the sound has reached `time`.
  void FinishSound(int64_t time);
  // For after the last of the sound is taken. Reading a frame does it too.
  void ReportTracksDamage();

  [[nodiscard]] bool is_damaged() const { return damage_count_ > 0; }

 protected:
  VideoInput(InputOptions options, Context context)
      : options_(std::move(options)), context_(std::move(context)) {}

  // Moves to the next frame, and returns its timestamp. Nothing at the end.
  virtual std::optional<FrameTime> Advance() = 0;
  // Makes the clip describe the frame in hand.
  virtual void DescribeCurrent() = 0;
  // Null for a frame that gives no picture.
  virtual const kiln_picture* CurrentPicture() = 0;

  // Throws if the output cannot hold the frame in hand, whose own shape this is.
  void CheckChange(const kiln_picture& shape, AVRational aspect) const;
  [[nodiscard]] bool keeps_alpha() const { return keeps_alpha_; }
  [[nodiscard]] bool needs_straightening() const;
  [[nodiscard]] std::optional<kiln_pixel_format> requested_format() const {
    return requested_format_;
  }
  void ReportDamage(const std::string& message);

  InputOptions options_;
  Context context_;
  Clip clip_;

 private:
  static InputOptions WithTimecodesFound(InputOptions options, Contexts& contexts);
  void SetTiming();
  void MoveToRange();
  void MoveToTimecode();
  void SetEnd();
  void DropOverriddenLabels();
  void ReplaceSound(bool decodes_sound);
  bool Step();
  bool StepInRange();
  void CheckSoundChange() const;
  [[noreturn]] void FailAtChange(const std::string& change) const;
  void ReportEarlyEnd(const std::exception& cause);
  const kiln_picture* NextInRange();
  const kiln_picture* AsRequested(const kiln_picture& picture);

  std::optional<Timeline> timeline_;
  FrameTime time_;
  int64_t output_start_ = 0;
  std::optional<TimecodeMark> end_mark_;
  bool reached_end_ = false;
  FixedByOutput fixed_;
  bool keeps_alpha_mode_ = false;
  bool keeps_alpha_ = true;
  std::optional<kiln_pixel_format> requested_format_;
  kiln_color requested_color_{};
  PicturePair requested_;
  int64_t index_ = -1;
  bool is_unseen_ = false;  // Whether the frame in hand has yet to be returned.
  int64_t damage_count_ = 0;
  bool gave_picture_ = false;
  bool has_started_sound_ = false;
};

}  // namespace kiln::cli
