#include "prores/stream_labels.hpp"

#include <utility>

#include "picture/color.hpp"

namespace kiln::prores {

StreamLabels::StreamLabels(const kiln_stream_info& stream)
    : stream_(stream), last_stated_(Merge(stream.color, {})) {}

FrameHeader StreamLabels::ReadHeader(Bytes frame) const {
  const FrameHeader header = FrameHeader::Read(frame);
  if (std::cmp_not_equal(header.width, stream_.width) ||
      std::cmp_not_equal(header.height, stream_.height)) {
    Fail(KILN_ERROR_CORRUPT, "the frame is ", header.width, "x", header.height,
         ", but the stream is ", stream_.width, "x", stream_.height);
  }
  return header;
}

kiln_decoder_info StreamLabels::Describe(const FrameHeader& header) const {
  kiln_color color = Merge(OverridesOf(stream_), Merge(header.color, last_stated_));
  // A reserved number is passed on as it is.
  color = Merge(color, {.matrix = MatrixOf(color, stream_.width, stream_.height)});
  const bool has_alpha = header.alpha_depth != 0 && stream_.is_opaque == 0;
  return {.format = PixelFormat::Planar(header.chroma, BitDepthOf(header.chroma), has_alpha).id(),
          .color = color,
          .field_order = header.field_order};
}

void StreamLabels::Remember(const FrameHeader& header) {
  last_stated_ = Merge(header.color, last_stated_);
}

}  // namespace kiln::prores
