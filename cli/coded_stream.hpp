// Files of frames that the library codes, whatever their container.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "demuxer.hpp"
#include "framekiln/framekiln.h"

namespace kiln::cli {

using CodedFrame = std::span<const uint8_t>;

class CodedReader {
 public:
  virtual ~CodedReader() = default;

  // What to decode by, from both the container and the frames.
  [[nodiscard]] const kiln_stream_info& stream() const { return stream_; }
  // What the container alone says.
  [[nodiscard]] const kiln_stream_info& container() const { return container_; }
  // For ProRes, what the first frame alone says.
  [[nodiscard]] const kiln_color& color_in_frames() const { return color_in_frames_; }
  // What the file says beyond that.
  [[nodiscard]] const Clip& clip() const { return clip_; }

  // Valid until the next call. Nothing at the end; throws where the file is cut off.
  virtual std::optional<CodedFrame> Next() = 0;
  // The last frame's, in the clip's time base.
  [[nodiscard]] FrameTime stamp() const { return stamp_; }
  [[nodiscard]] virtual std::optional<double> ShareRead() const = 0;
  // Null for a file of frames alone.
  [[nodiscard]] virtual Demuxer* demuxer() const { return nullptr; }

 protected:
  // Memory follows the bytes that arrive, not the size that the file claims.
  CodedFrame ReadFrame(File& file, size_t size, int64_t index);

  kiln_stream_info stream_{};
  kiln_stream_info container_{};
  kiln_color color_in_frames_{};
  Clip clip_;
  FrameTime stamp_;
  std::vector<uint8_t> frame_;
};

// By itself it writes nothing.
class CodedWriter {
 public:
  virtual ~CodedWriter() = default;
  // The time is in the ticks of the clip's Timeline.
  virtual void Write(CodedFrame /*frame*/, FrameTime /*time*/) {}
  virtual void WriteSound(const SoundChunk& /*sound*/) {}
  virtual void Finish() {}
};

}  // namespace kiln::cli
