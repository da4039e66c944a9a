// Walks the headers and blocks that frames and packets are made of.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "pyrowave/syntax/block.hpp"
#include "pyrowave/syntax/headers.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

[[noreturn]] void FailToWalk(Bytes data, size_t offset);

// The size of the frame header or the block at `offset`. Fails unless all of it is there.
inline size_t UnitSize(Bytes data, size_t offset) {
  const size_t left = data.size() - offset;
  if (left < kHeaderBytes) FailToWalk(data, offset);
  const auto first_word = LoadLittle<uint32_t>(&data[offset]);
  const size_t size =
      IsFrameHeader(first_word) ? kHeaderBytes : size_t{4} * BitField(first_word, 16, 12);
  if (size < kHeaderBytes || size > left) FailToWalk(data, offset);
  return size;
}

// Calls visit(offset, unit) for each.
template <class Visit>
void ForEachUnit(Bytes data, Visit visit) {
  for (size_t offset = 0, size = 0; offset < data.size(); offset += size) {
    size = UnitSize(data, offset);
    visit(offset, data.subspan(offset, size));
  }
}

inline bool IsFrameHeader(Bytes unit) { return IsFrameHeader(LoadLittle<uint32_t>(unit.data())); }
inline uint32_t SequenceOf(Bytes unit) { return SequenceOf(LoadLittle<uint32_t>(unit.data())); }

// Where the planes of the block at the start of `rest` end and its signs start. That may be past
// the block's end, which makes it bad.
uint32_t SignOffsetOf(Bytes rest);

bool HasShape(const FrameHeader& header, const Layout& layout);
// Fails if a frame's header is not of this stream.
void CheckShape(const FrameHeader& header, const Layout& layout);

}  // namespace kiln::pyrowave
