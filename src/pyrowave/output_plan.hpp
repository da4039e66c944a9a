#pragma once

#include "picture/scaling.hpp"
#include "pyrowave/syntax/headers.hpp"

namespace kiln::pyrowave {

// What the transform's samples mean: -0.5 to 0.5 spans the codes of the source's depth, which is
// the picture's if the stream states none.
SampleSpace TransformSpace(const kiln_stream_info& stream, const kiln_color& color,
                           const PictureView& picture);

// How samples get from the inverse transform to a picture.
struct OutputPlan {
  OutputPlan(const kiln_stream_info& stream, const FrameHeader& header, const PictureView& view);

  // What the samples are after any rounding to codes.
  [[nodiscard]] SampleSpace rounded() const;
  // For a view with a crop, from samples that are in `space`.
  [[nodiscard]] Scaling ScalingFrom(const SampleSpace& space, Size frame,
                                    const PictureView& view) const {
    return {{frame, *view.crop}, view.size(), {space, picture}};
  }

  SampleSpace transform;
  SampleSpace picture;
  Affine to_codes;
  // Deeper Y'CbCr goes by way of the source's whole codes, so that its levels come out exact:
  // 8-bit neutral chroma is 512 at 10 bits even where the stream holds the tie 127.5.
  bool rounds_to_codes;
  Conversion conversion;  // From rounded() to the picture.
};

}  // namespace kiln::pyrowave
