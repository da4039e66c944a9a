#include "pyrowave/packets/packet_check.hpp"

#include <utility>

#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {

void CheckPacket(Bytes packet, const Layout& layout) {
  if (packet.empty()) Fail(KILN_ERROR_CORRUPT, "the packet is empty");
  ForEachUnit(packet, [&](size_t offset, Bytes unit) {
    if (SequenceOf(unit) != SequenceOf(packet))
      Fail(KILN_ERROR_CORRUPT, "the packet holds parts of two frames");
    if (IsFrameHeader(unit)) {
      const FrameHeader header = FrameHeader::Read(unit.data());
      CheckShape(header, layout);
      if (std::cmp_greater(header.block_count, layout.block_count())) {
        Fail(KILN_ERROR_CORRUPT, "the header counts ", header.block_count,
             " blocks, more than a frame has");
      }
    } else if (const uint32_t index = BlockHeader::Read(unit.data()).index;
               std::cmp_less(index, layout.block_count()) &&
               SignOffsetOf(packet.subspan(offset)) > unit.size()) {
      Fail(KILN_ERROR_CORRUPT, "block ", index, " ends before its bit planes do");
    }
  });
}

}  // namespace kiln::pyrowave
