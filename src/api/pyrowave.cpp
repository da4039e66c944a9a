#include "framekiln/pyrowave.h"

#include "api/context.hpp"
#include "api/guard.hpp"
#include "api/pictures.hpp"
#include "picture/color.hpp"
#include "pyrowave/codec.hpp"
#include "pyrowave/syntax/headers.hpp"

using kiln::BytesAt;
using kiln::Guard;

kiln_status kiln_pwv1_read_header(const void* data, size_t size, kiln_stream_info* stream) {
  return Guard([&] {
    kiln::WriteStruct(kiln::pyrowave::ReadFileHeader(BytesAt(data, size, "data")), stream,
                      "stream");
  });
}

kiln_status kiln_pwv1_write_header(const kiln_stream_info* stream, void* buffer, size_t capacity) {
  return Guard([&] {
    const kiln_stream_info info = kiln::ReadStruct(stream, "stream");
    kiln::CheckColor(info.color);
    kiln::pyrowave::WriteFileHeader(info, BytesAt(buffer, capacity, "buffer"));
  });
}

size_t kiln_pyrowave_usual_budget(const kiln_stream_info* stream) {
  if (stream == nullptr) return 0;
  const uint64_t pixels = std::min<uint64_t>(uint64_t{stream->width} * stream->height, UINT32_MAX);
  const uint64_t bytes =
      pixels * (stream->chroma == KILN_CHROMA_444 ? 600'000 : 400'000) / (uint64_t{1920} * 1080);
  // Small pictures have denser detail.
  return std::max<size_t>(bytes, 16'000);
}

kiln_status kiln_pyrowave_weighted_error(kiln_context* context, const kiln_stream_info* stream,
                                         const kiln_picture* source, const void* frame, size_t size,
                                         double errors[3]) {
  return Guard([&] {
    const kiln_stream_info info = kiln::CheckedStream(context, stream);
    const kiln::PictureView view = kiln::ViewOf(source, info, KILN_ERROR_INVALID_ARGUMENT);
    kiln::CheckColor(view.color);
    std::ranges::copy(kiln::pyrowave::WeightedError(info, view, BytesAt(frame, size, "frame"),
                                                    context->resources->cpu().simd()),
                      &kiln::Require(errors, "errors"));
  });
}
