// What Moonlight puts around a frame's header and blocks.
//
// Its record framing adds padding records: a word of all ones, a count, and that many words of
// zeros. Its older framing is a count of packets, and then each packet behind its size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/bytes.hpp"

namespace kiln::pyrowave {

inline constexpr size_t kPrefixBytes = 4;  // Of a count or a size.
inline constexpr size_t kMinPaddingBytes = 8;
// Moonlight's transport takes this much of a frame's first payload.
inline constexpr size_t kTransportHeaderBytes = 8;

// The header and blocks alone. They are copied to `scratch` only if there is framing to leave out.
Bytes StripFraming(Bytes packet, std::vector<uint8_t>& scratch);

// The bytes of padding that take `used` bytes to the end of a payload.
size_t PaddingAfter(size_t used, size_t payload_size);
void WritePadding(MutableBytes record);

}  // namespace kiln::pyrowave
