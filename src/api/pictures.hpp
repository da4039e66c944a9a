#pragma once

#include "picture/picture_view.hpp"

namespace kiln {

// The caller's picture, checked against its stream. A short plane fails with `too_small`.
PictureView ViewOf(const kiln_picture* picture, const kiln_stream_info& stream,
                   kiln_status too_small);

}  // namespace kiln
