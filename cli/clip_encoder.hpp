#pragma once

#include "commands.hpp"

namespace kiln::cli {

// An encoder with the stream and the budget that suit a clip.
class ClipEncoder {
 public:
  ClipEncoder(const Context& context, const Clip& clip, const Options& options);

  [[nodiscard]] const kiln_stream_info& stream() const { return stream_; }
  [[nodiscard]] const Encoder& encoder() const { return encoder_; }

  // Valid until the next call.
  CodedFrame Encode(const kiln_picture& picture);

 private:
  std::string name_;
  kiln_stream_info stream_;
  Encoder encoder_;
  std::vector<uint8_t> buffer_;  // As large as the budget.
};

}  // namespace kiln::cli
