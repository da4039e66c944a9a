#pragma once

#include "base/bytes.hpp"
#include "base/findings.hpp"

namespace kiln::prores {

// Checks a frame by the rules of docs/prores.md, and against what its container says.
void Verify(const kiln_stream_info& container, Bytes frame, Findings& findings);

}  // namespace kiln::prores
