#pragma once

#include <iterator>

#include "framekiln/pyrowave.h"

namespace kiln::test {

// Takes each way of making packets in turn.
inline kiln_packetiser_options PacketiserOptionsAt(uint32_t turn) {
  constexpr kiln_packetiser_options kWays[] = {{},
                                               {.parity = 0.4},
                                               {.framing = KILN_FRAMING_MOONLIGHT},
                                               {.framing = KILN_FRAMING_LENGTH_PREFIXED}};
  return kWays[turn % std::size(kWays)];
}

}  // namespace kiln::test
