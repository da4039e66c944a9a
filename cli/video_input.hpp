// Pictures from any file: those that the library decodes, and those that FFmpeg's libraries do.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "clip.hpp"
#include "coded_stream.hpp"
#include "contexts.hpp"
#include "lossy_link.hpp"

namespace kiln::cli {

struct InputOptions {
  std::string path;
  int64_t start = 0;
  int64_t frames = INT64_MAX;
  // Its known members override what the input says of itself.
  kiln_color color{};
  // The library checks its own decoders; this is for FFmpeg's.
  uint64_t max_pixels = uint64_t{8192} * 8192;
  // Replaces the input's timing, unless it is 0/1.
  AVRational frame_rate{0, 1};
  bool decodes_sound = false;
  // Only for ProRes: pictures are this many times smaller each way.
  uint32_t reduction = 1;
  // Only for PyroWave.
  std::optional<LinkOptions> link;
};

// Lets a picture be filled while the one before is still in use.
class PicturePair {
 public:
  PicturePair(const Context& context, kiln_pixel_format format, const kiln_picture& shape)
      : newest_(context, format, shape.width, shape.height),
        spare_(context, format, shape.width, shape.height) {}

  [[nodiscard]] const Picture& newest() const { return newest_; }
  [[nodiscard]] Picture& spare() { return spare_; }
  void KeepSpare() { std::swap(newest_, spare_); }

 private:
  Picture newest_;
  Picture spare_;
};

class VideoInput {
 public:
  static std::unique_ptr<VideoInput> Open(const InputOptions& options, Contexts& contexts);
  virtual ~VideoInput() = default;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Clip& clip() const { return clip_; }
  [[nodiscard]] const InputOptions& options() const { return options_; }
  // Both are null unless the library decodes this input.
  [[nodiscard]] virtual const kiln_stream_info* stream() const { return nullptr; }
  [[nodiscard]] virtual const CodedReader* reader() const { return nullptr; }
  // Null unless the options ask for one.
  [[nodiscard]] virtual const LossyLink* link() const { return nullptr; }
  [[nodiscard]] virtual CodedFrame coded_frame() const { return {}; }

  // Makes pictures come in this format, and in this colour as far as it is known, with their planes
  // back to back.
  virtual void Request(kiln_pixel_format format, const kiln_color& color);

  // Valid until the next call, and its samples until the one after. Null at the end. Damage is
  // reported on standard error, and a cut ends the input after its whole frames. Throws if there is
  // no picture at all.
  const kiln_picture* Next();
  // Passes over a frame, without decoding it where that can be avoided. False at the end.
  bool Skip();
  // The number of the picture last returned, from 0.
  [[nodiscard]] int64_t index() const { return index_; }
  // Its time, in the timeline's ticks.
  [[nodiscard]] FrameTime time() const { return time_; }
  [[nodiscard]] const Timeline& timeline() const { return *timeline_; }
  [[nodiscard]] virtual std::optional<double> ShareRead() const = 0;
  // As against the end of the range that was asked for.
  [[nodiscard]] bool reached_end() const { return reached_end_; }

  // What has been read so far, from the start of the range. Empty unless the options ask for it.
  [[nodiscard]] std::span<SoundTrack> sound() const;
  // After the last picture, reads on until the sound has reached `time`.
  void FinishSound(int64_t time);
  // For after the last of the sound is taken. Reading a frame does it too.
  void ReportDemuxersDamage();

  // Whether tracks have appeared, since the input was opened, that the clip does not list.
  [[nodiscard]] bool has_late_tracks() const;
  [[nodiscard]] bool is_damaged() const { return damage_count_ > 0; }

 protected:
  VideoInput(InputOptions options, Context context)
      : options_(std::move(options)), context_(std::move(context)) {}

  // Moves to the next frame, and returns its timestamp. Nothing at the end.
  virtual std::optional<FrameTime> Advance() = 0;
  [[nodiscard]] virtual Demuxer* demuxer() const = 0;
  // Null for a frame that gives no picture.
  virtual const kiln_picture* CurrentPicture() = 0;
  void ReportDamage(const std::string& message);

  InputOptions options_;
  Context context_;
  Clip clip_;

 private:
  void SetTiming();
  bool Step();
  void ReportEarlyEnd(const std::exception& cause);
  const kiln_picture* NextInRange();
  const kiln_picture* AsRequested(const kiln_picture& picture);

  std::optional<Timeline> timeline_;
  FrameTime time_;
  bool reached_end_ = false;
  std::optional<PicturePair> requested_;
  kiln_color requested_color_{};
  int64_t index_ = -1;
  int64_t damage_count_ = 0;
  bool gave_picture_ = false;
};

}  // namespace kiln::cli
