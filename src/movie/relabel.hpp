#pragma once

#include "base/bytes.hpp"
#include "framekiln/framekiln.h"

namespace kiln::movie {

// As kiln_relabel. A refusal leaves the frame as it was.
void Relabel(const kiln_stream_info& labels, MutableBytes frame);

}  // namespace kiln::movie
