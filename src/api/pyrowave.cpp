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
  return stream != nullptr ? kiln::pyrowave::UsualBudget(*stream) : 0;
}

kiln_status kiln_pyrowave_weighted_error(kiln_context* context, const kiln_stream_info* stream,
                                         const kiln_picture* source, const void* frame, size_t size,
                                         double errors[3]) {
  return Guard([&] {
    const kiln_stream_info info = kiln::CheckedStream(context, stream);
    const kiln::PictureView view = kiln::SourceOf(source, kiln::SizeOf(info));
    kiln::CheckColor(view.color);
    std::ranges::copy(kiln::pyrowave::WeightedError(info, view, BytesAt(frame, size, "frame"),
                                                    context->resources->cpu().simd()),
                      &kiln::Require(errors, "errors"));
  });
}
