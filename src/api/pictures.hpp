#pragma once

#include "picture/picture_view.hpp"

namespace kiln {

// A picture's shape, checked against its stream.
PictureView ShapeOf(const kiln_picture& picture, const kiln_stream_info& stream);

// The caller's picture, checked against its stream. A short plane fails with `too_small`.
PictureView ViewOf(const kiln_picture* picture, const kiln_stream_info& stream,
                   kiln_status too_small);

}  // namespace kiln
