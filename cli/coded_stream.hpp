// Files of frames that the library codes, whatever their container.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "clip.hpp"
#include "file.hpp"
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
  // What it says beyond that.
  [[nodiscard]] const Clip& clip() const { return clip_; }

  // Valid until the next call. Nothing at the end; throws where the file is cut off.
  virtual std::optional<CodedFrame> Next() = 0;

 protected:
  // Memory follows the bytes that arrive, not the size that the file claims.
  CodedFrame ReadFrame(File& file, size_t size, int64_t index);

  kiln_stream_info stream_{};
  kiln_stream_info container_{};
  Clip clip_;
  std::vector<uint8_t> frame_;
};

class CodedWriter {
 public:
  virtual ~CodedWriter() = default;
  virtual void Write(CodedFrame frame) = 0;
  virtual void Finish() = 0;
};

}  // namespace kiln::cli
