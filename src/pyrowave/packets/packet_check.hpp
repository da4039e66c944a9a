#pragma once

#include "base/bytes.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

// Fails unless the packet is whole units of one frame of this layout, whose blocks are safe to
// read.
void CheckPacket(Bytes packet, const Layout& layout);

}  // namespace kiln::pyrowave
