#pragma once

#include "prores/syntax/headers.hpp"

namespace kiln::prores {

// Merges what a decoder's caller says of a stream with what its frames say.
class StreamLabels {
 public:
  explicit StreamLabels(const kiln_stream_info& stream);

  // Refuses a frame of another size.
  [[nodiscard]] FrameHeader ReadHeader(Bytes frame) const;
  // All but the back end.
  [[nodiscard]] kiln_decoder_info Describe(const FrameHeader& header) const;
  // Some encoders stop stating the colour part of the way through.
  void Remember(const FrameHeader& header);

 private:
  kiln_stream_info stream_;
  kiln_color last_stated_;
};

}  // namespace kiln::prores
