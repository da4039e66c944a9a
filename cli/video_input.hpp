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
  // Only for ProRes: pictures are this many times smaller each way.
  uint32_t reduction = 1;
  // Only for PyroWave.
  std::optional<LinkOptions> link;
};

class VideoInput {
 public:
  static std::unique_ptr<VideoInput> Open(const InputOptions& options, Contexts& contexts);
  virtual ~VideoInput() = default;

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const Clip& clip() const { return clip_; }
  // Both are null unless the library decodes this input.
  [[nodiscard]] virtual const kiln_stream_info* stream() const { return nullptr; }
  [[nodiscard]] virtual const CodedReader* reader() const { return nullptr; }
  // Null unless the options ask for one.
  [[nodiscard]] virtual const LossyLink* link() const { return nullptr; }
  [[nodiscard]] virtual CodedFrame coded_frame() const { return {}; }

  // Makes pictures come in this format, and in this colour as far as it is known, with their planes
  // back to back.
  virtual void Request(kiln_pixel_format format, const kiln_color& color);

  // Valid until the next call, and null at the end. Damage is reported on standard error, and a cut
  // ends the input after its whole frames. Throws if there is no picture at all.
  const kiln_picture* Next();
  // Passes over a frame, without decoding it where that can be avoided. False at the end.
  bool Skip();
  // The number of the picture last returned, from 0.
  [[nodiscard]] int64_t index() const { return index_; }
  [[nodiscard]] bool is_damaged() const { return damage_count_ > 0; }

 protected:
  VideoInput(InputOptions options, Context context)
      : options_(std::move(options)), context_(std::move(context)) {}

  // Moves to the next frame. False at the end.
  virtual bool Advance() = 0;
  // Null for a frame that gives no picture.
  virtual const kiln_picture* CurrentPicture() = 0;
  void ReportDamage(const std::string& message);

  InputOptions options_;
  Context context_;
  Clip clip_;

 private:
  const kiln_picture* NextInRange();
  const kiln_picture* AsRequested(const kiln_picture& picture);

  std::optional<Picture> requested_;
  kiln_color requested_color_{};
  int64_t index_ = -1;
  int64_t damage_count_ = 0;
  bool gave_picture_ = false;
};

}  // namespace kiln::cli
