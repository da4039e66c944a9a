#include "pyrowave/output_plan.hpp"

namespace kiln::pyrowave {
namespace {

SampleSpace OutputSpace(const SampleSpace& transform, const PictureView& picture) {
  SampleSpace space = SampleSpace::Of(picture, {});
  space.color = transform.color;
  return space;
}

}  // namespace

SampleSpace TransformSpace(const kiln_stream_info& stream, const kiln_color& color,
                           const PictureView& picture) {
  const int depth =
      stream.bit_depth != 0 ? static_cast<int>(stream.bit_depth) : picture.format.depth();
  return {.chroma = stream.chroma,
          .color = color,
          .depth = depth,
          .codes_per_unit = static_cast<double>(MaxCode(depth)),
          .code_at_zero = MaxCode(depth) / 2.0};
}

OutputPlan::OutputPlan(const kiln_stream_info& stream, const FrameHeader& header,
                       const PictureView& view)
    : transform(TransformSpace(stream, header.ColorIn(stream), view)),
      picture(OutputSpace(transform, view)),
      to_codes{static_cast<float>(transform.codes_per_unit),
               static_cast<float>(transform.code_at_zero)},
      rounds_to_codes(!picture.is_rgb && picture.depth > transform.depth),
      conversion(rounded(), picture) {}

SampleSpace OutputPlan::rounded() const {
  if (!rounds_to_codes) return transform;
  return {.chroma = transform.chroma, .color = transform.color, .depth = transform.depth};
}

}  // namespace kiln::pyrowave
