#include "movie/relabel.hpp"

#include "base/error.hpp"
#include "picture/color.hpp"
#include "prores/syntax/headers.hpp"
#include "pyrowave/syntax/block.hpp"
#include "pyrowave/syntax/frame_index.hpp"

namespace kiln::movie {
namespace {

// An encoder would convert the samples to the nearest matrix or range, but these must stay.
void RequireSameSamples(const char* codec, const kiln_color& wanted, const kiln_color& held) {
  // H.273 has two numbers for BT.601's matrix.
  const uint32_t matrix = wanted.matrix == 5 ? uint32_t{KILN_MATRIX_BT601} : wanted.matrix;
  if (IsKnown(matrix) && matrix != held.matrix)
    Fail(KILN_ERROR_UNSUPPORTED, codec, " cannot signal H.273 matrix ", wanted.matrix);
  if (wanted.range != KILN_RANGE_UNKNOWN && wanted.range != held.range)
    Fail(KILN_ERROR_UNSUPPORTED, codec, " cannot signal full range");
}

void RelabelProres(const kiln_stream_info& labels, MutableBytes frame) {
  prores::FrameHeader header = prores::FrameHeader::Read(frame);
  const kiln_color held = prores::SignallableColor(labels.color);
  RequireSameSamples("ProRes", labels.color, held);
  header.color = Merge(held, header.color);
  if (labels.rate_numerator != 0) header.rate_code = prores::RateCodeOf(labels);
  header.WriteLabels(frame.data());
}

void RelabelPyrowave(const kiln_stream_info& labels, MutableBytes frame) {
  pyrowave::FrameHeader header = pyrowave::FindFrameHeader(frame);
  header.color = pyrowave::SignallableColor(Merge(labels.color, header.color));
  RequireSameSamples("PyroWave", labels.color, header.color);
  // Blocks may come before the header, and finding it has checked their sizes.
  uint8_t* unit = frame.data();
  while (!pyrowave::IsFrameHeader(LoadLittle<uint32_t>(unit)))
    unit += sizeof(uint32_t) * pyrowave::BlockHeader::Read(unit).words;
  header.Write(unit);
}

}  // namespace

void Relabel(const kiln_stream_info& labels, MutableBytes frame) {
  RequireArgument(labels.codec == KILN_CODEC_PRORES || labels.codec == KILN_CODEC_PYROWAVE,
                  "unknown codec ", int{labels.codec});
  CheckColor(labels.color);
  (labels.codec == KILN_CODEC_PRORES ? RelabelProres : RelabelPyrowave)(labels, frame);
}

}  // namespace kiln::movie
