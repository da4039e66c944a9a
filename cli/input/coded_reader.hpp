// Files of frames that the library decodes, whatever their container.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "input/timeline.hpp"
#include "input/tracks.hpp"

namespace kiln::cli {

using CodedFrame = std::span<const uint8_t>;

class CodedReader {
 public:
  virtual ~CodedReader() = default;

  [[nodiscard]] virtual Tracks& tracks() = 0;
  // What to decode the frame in hand by, or at first the first frame.
  [[nodiscard]] virtual const kiln_stream_info& stream() const = 0;
  // What the container alone says.
  [[nodiscard]] virtual const kiln_stream_info& container() const = 0;

  // Moves to the next frame, and returns its time in the clip's time base. Nothing at the end;
  // throws where the file is cut off.
  virtual std::optional<FrameTime> Advance() = 0;
  // The frame in hand, which is read only if it is asked for.
  [[nodiscard]] virtual size_t frame_size() const = 0;
  CodedFrame Frame() { return WritableFrame(); }
  virtual std::span<uint8_t> WritableFrame() = 0;

  // Of a join: the first clip so far that does not start at the timecode that it had, or nothing.
  [[nodiscard]] virtual std::optional<std::string> retimed_clip() const { return std::nullopt; }
  // What has been saved so far of a file that was opened to be repaired.
  [[nodiscard]] virtual kiln_salvage salvage() const { return {}; }
};

}  // namespace kiln::cli
