// Pictures from any file: those that the library decodes, and those that FFmpeg's libraries do.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "input/coded_reader.hpp"
#include "input/conversion.hpp"
#include "input/input_options.hpp"
#include "input/picture_source.hpp"
#include "input/range.hpp"
#include "support/contexts.hpp"

namespace kiln::cli {

// A part of each picture, and the size that it is to have.
struct Scaling {
  // Empty for all of it at a half or a quarter of its size, as ProRes decodes it without scaling.
  kiln_rectangle crop{};
  PictureSize size;
};

class VideoInput : public PictureSource {
 public:
  // Reads as far as the first frame in the range, which the clip then describes.
  static std::unique_ptr<VideoInput> Open(const InputOptions& options, Contexts& contexts);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Clip& clip() const final { return clip_; }
  [[nodiscard]] const InputOptions& options() const { return options_; }
  [[nodiscard]] virtual Tracks& tracks() const = 0;
  [[nodiscard]] virtual kiln_backend backend() const { return KILN_BACKEND_CPU; }
  // Both are null unless the library decodes this input.
  [[nodiscard]] virtual const kiln_stream_info* stream() const { return nullptr; }
  [[nodiscard]] virtual CodedReader* reader() const { return nullptr; }
  // Null unless the options ask for one.
  [[nodiscard]] virtual const LossyLink* link() const { return nullptr; }

  void Request(kiln_pixel_format format, const kiln_color& color) final;
  // The input then ends as it does at damage.
  void HoldTo(FixedByOutput fixed) final { fixed_ = std::move(fixed); }
  // Has the decoder scale the pictures, if it can. The clip goes on describing whole ones.
  virtual bool ScaleInDecoder(const Scaling& /*scaling*/) { return false; }
  // Premultiplied colours are straightened, unless the output labels them as the clip does, or has
  // no alpha and so wants their background.
  void KeepAlphaMode() { keeps_alpha_mode_ = true; }
  void DropAlpha() { keeps_alpha_ = false; }

  const kiln_picture* Next() final;
  // Moves to the next frame of the range, or at first to its first, without decoding it where that
  // can be avoided. False at the end.
  bool Skip();
  [[nodiscard]] int64_t index() const final { return index_; }
  [[nodiscard]] FrameTime time() const final { return time_; }
  [[nodiscard]] const Timeline& timeline() const final { return *timeline_; }
  [[nodiscard]] int64_t output_start() const final { return output_start_; }
  // As against the end of the range that was asked for.
  [[nodiscard]] bool reached_end() const { return reached_end_; }

  // Before any is taken: leaves out the sound before this time, and has the clip describe the rest.
  void StartSoundAt(int64_t time, AVRational tick);
  void StartSoundAt(int64_t time) { StartSoundAt(time, timeline_->tick()); }
  // After the last picture, reads on until the sound has reached `time`.
  void FinishSound(int64_t time, AVRational tick);
  void FinishSound(int64_t time) { FinishSound(time, timeline_->tick()); }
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
    return conversion_.format();
  }
  void ReportDamage(const std::string& message);

  InputOptions options_;
  Context context_;
  Clip clip_;

 private:
  static std::unique_ptr<VideoInput> OpenAtRange(const InputOptions& options, Contexts& contexts);
  static InputOptions WithTimecodesFound(InputOptions options, Contexts& contexts);
  void SetTiming();
  void MoveToRange();
  void MoveToTimecode();
  void SetEnd();
  void ReplaceSound(bool decodes_sound);
  bool Step();
  bool StepInRange();
  void CheckSoundChange() const;
  [[noreturn]] void FailAtChange(const std::string& change) const;
  void ReportEarlyEnd(const std::exception& cause);
  const kiln_picture* NextInRange();

  std::optional<Timeline> timeline_;
  FrameTime time_;
  int64_t output_start_ = 0;
  std::optional<TimecodeMark> end_mark_;
  bool reached_end_ = false;
  FixedByOutput fixed_;
  bool keeps_alpha_mode_ = false;
  bool keeps_alpha_ = true;
  Conversion conversion_;
  int64_t index_ = -1;
  bool is_unseen_ = false;  // Whether the frame in hand has yet to be returned.
  int64_t damage_count_ = 0;
  bool gave_picture_ = false;
  bool has_started_sound_ = false;
};

}  // namespace kiln::cli
