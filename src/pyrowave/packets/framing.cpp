#include "pyrowave/packets/framing.hpp"

#include <algorithm>

#include "base/math.hpp"
#include "pyrowave/syntax/units.hpp"

namespace kiln::pyrowave {
namespace {

constexpr uint32_t kPaddingMark = 0xFFFFFFFF;

// The size of the padding record at the start of `rest`, or 0. The header of a 16384x16384 frame
// can start with the same word, but no zeros follow it.
size_t PaddingSize(Bytes rest) {
  if (rest.size() < kMinPaddingBytes || LoadLittle<uint32_t>(rest.data()) != kPaddingMark) return 0;
  const size_t words = LoadLittle<uint32_t>(&rest[4]);
  const Bytes zeros = rest.subspan(kMinPaddingBytes);
  const bool is_padding =
      words == 0 || (words <= zeros.size() / 4 && LoadLittle<uint32_t>(zeros.data()) == 0);
  return is_padding ? kMinPaddingBytes + 4 * words : 0;
}

// Read as the start of a block, a count would claim no words, so it cannot be one.
bool StartsWithCount(Bytes packet) {
  if (packet.size() < kPrefixBytes) return false;
  const auto count = LoadLittle<uint32_t>(packet.data());
  return count > 0 && count <= UINT16_MAX;
}

void Append(Bytes bytes, std::vector<uint8_t>& to) {
  to.insert(to.end(), bytes.begin(), bytes.end());
}

Bytes StripPrefixes(Bytes rest, std::vector<uint8_t>& scratch) {
  const auto take = [&](size_t size) {
    if (size > rest.size()) Fail(KILN_ERROR_CORRUPT, "the length-prefixed frame is cut off");
    const Bytes taken = rest.first(size);
    rest = rest.subspan(size);
    return taken;
  };
  const auto take_number = [&] { return LoadLittle<uint32_t>(take(kPrefixBytes).data()); };
  for (uint32_t left = take_number(); left > 0; --left) Append(take(take_number()), scratch);
  if (!rest.empty())
    Fail(KILN_ERROR_CORRUPT, rest.size(), " bytes follow the length-prefixed frame's last packet");
  return scratch;
}

Bytes StripPadding(Bytes packet, std::vector<uint8_t>& scratch) {
  size_t unpadded_from = 0;
  for (size_t offset = 0; offset < packet.size();) {
    if (const size_t padding = PaddingSize(packet.subspan(offset)); padding != 0) {
      Append(packet.subspan(unpadded_from, offset - unpadded_from), scratch);
      offset += padding;
      unpadded_from = offset;
    } else {
      offset += UnitSize(packet, offset);
    }
  }
  if (unpadded_from == 0) return packet;
  Append(packet.subspan(unpadded_from), scratch);
  return scratch;
}

}  // namespace

Bytes StripFraming(Bytes packet, std::vector<uint8_t>& scratch) {
  scratch.clear();
  return StartsWithCount(packet) ? StripPrefixes(packet, scratch) : StripPadding(packet, scratch);
}

size_t PaddingAfter(size_t used, size_t payload_size) {
  const size_t left = RoundUp(used, payload_size) - used;
  return left == 0 || left >= kMinPaddingBytes ? left : left + payload_size;
}

void WritePadding(MutableBytes record) {
  if (record.empty()) return;
  std::ranges::fill(record, 0);
  StoreLittle(record.data(), kPaddingMark);
  StoreLittle(&record[4], static_cast<uint32_t>((record.size() - kMinPaddingBytes) / 4));
}

}  // namespace kiln::pyrowave
