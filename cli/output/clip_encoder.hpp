#pragma once

#include "commands/commands.hpp"

namespace kiln::cli {

// Throws a UsageError for an option of the other codec's.
void CheckOptionsSuit(kiln_codec codec, const EncodeOptions& asked);

// Whether a stream with these options would have the alpha of such pictures.
bool KeepsAlpha(kiln_codec codec, const Clip& clip, const Options& options);

// An encoder with the stream and the budget that suit a clip.
class ClipEncoder {
 public:
  ClipEncoder(const Context& context, kiln_codec codec, const Clip& clip, const Options& options);

  [[nodiscard]] const kiln_stream_info& stream() const { return stream_; }
  [[nodiscard]] const Encoder& encoder() const { return encoder_; }
  [[nodiscard]] size_t budget() const { return budget_; }

  // What the first picture fixes for an output of this --format.
  [[nodiscard]] FixedByOutput FixedFor(const Clip& clip, const Options& options,
                                       const std::string& format) const;

  // Valid until the call after the next.
  CodedFrame Encode(kiln_picture picture);

 private:
  std::string name_;
  kiln_stream_info stream_;
  Encoder encoder_;
  size_t budget_ = 0;
  std::vector<uint8_t> buffer_;
  std::vector<uint8_t> last_buffer_;
};

}  // namespace kiln::cli
