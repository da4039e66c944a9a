#pragma once

#include "base/bytes.hpp"
#include "base/findings.hpp"

namespace kiln::pyrowave {

// Checks a frame by the rules of docs/pyrowave.md, and against what its container says.
void Verify(const kiln_stream_info& container, Bytes frame, Findings& findings);

}  // namespace kiln::pyrowave
