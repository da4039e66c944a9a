// Files of frames that the library codes, whatever their container.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "framekiln/framekiln.h"

namespace kiln::cli {

using CodedFrame = std::span<const uint8_t>;

class CodedReader {
 public:
  virtual ~CodedReader() = default;
  [[nodiscard]] virtual const kiln_stream_info& stream() const = 0;
  // Valid until the next call. Nothing at the end; throws where the file is cut off.
  virtual std::optional<CodedFrame> Next() = 0;
};

class CodedWriter {
 public:
  virtual ~CodedWriter() = default;
  virtual void Write(CodedFrame frame) = 0;
  virtual void Finish() = 0;
};

}  // namespace kiln::cli
