#include "pyrowave/syntax/verifier.hpp"

#include <algorithm>
#include <numeric>

#include "picture/color.hpp"
#include "pyrowave/syntax/block.hpp"
#include "pyrowave/syntax/frame_index.hpp"

namespace kiln::pyrowave {
namespace {

// Returns the block's size. The index has seen to it that the tables and the planes are inside.
size_t CheckBlock(const uint8_t* block, Findings& findings) {
  const BlockHeader header = BlockHeader::Read(block);
  findings.MoveTo(Text("block ", header.index, ": "));
  findings.Require(header.quant_code <= 191, "its quant_code is ", header.quant_code,
                   ", and decoders disagree above 191");
  findings.Require(header.ballot != 0, "its ballot is empty");

  const int present = std::popcount(header.ballot);
  const uint8_t* planes = block + kHeaderBytes + 3 * present;
  size_t signs = 0;
  for (int i = 0; i < present; ++i) {
    const auto control = LoadLittle<uint16_t>(block + kHeaderBytes + 2 * i);
    const uint32_t base_planes = block[kHeaderBytes + 2 * present + i] & 15;
    findings.Require(control != 0 || base_planes == 0, "a control word of zero has base planes");
    for (uint64_t counts = PlaneCounts(control, base_planes); counts != 0; counts >>= 8) {
      signs += std::popcount(
          std::reduce(planes, planes + (counts & 0xFF), uint8_t{0}, std::bit_or<uint8_t>()));
      planes += counts & 0xFF;
    }
  }
  const size_t bits = 8 * (planes - block) + signs;
  findings.Require(header.words == DivCeil(bits, 32), "it claims ", header.words,
                   " words, but its contents take ", DivCeil(bits, 32));
  findings.Advise(bits % 32 == 0 || LoadLittle<uint32_t>(block + bits / 32 * 4) >> bits % 32 == 0,
                  "its unused bits are not zero");
  return size_t{4} * header.words;
}

}  // namespace

void Verify(const kiln_stream_info& container, Bytes frame, Findings& findings) {
  const Layout layout(container.width, container.height, container.chroma);
  FrameIndex index(layout);
  index.Build(frame);
  findings.Require(index.damage().empty(), index.damage());

  size_t size = kHeaderBytes;
  uint32_t count = 0;
  for (int number = 0; number < layout.block_count(); ++number) {
    if (const uint8_t* block = index.Block(number)) {
      size += CheckBlock(block, findings);
      ++count;
    }
  }
  findings.MoveTo("");
  findings.Require(size == frame.size(),
                   "the frame has repeated headers, or blocks that are repeated or out of range");
  findings.Require(count == index.header().block_count, "the header counts ",
                   index.header().block_count, " blocks, but the frame has ", count);
  findings.Advise(
      std::ranges::count(index.offsets().first(layout.coarsest_block_count()),
                         FrameIndex::kAbsent) == 0,
      "blocks of the coarsest level are left out, so a receiver cannot tell them from lost ones");
  findings.Advise(Merge(container.color, index.header().color) == index.header().color,
                  "the colour bits differ from the container's");
}

}  // namespace kiln::pyrowave
