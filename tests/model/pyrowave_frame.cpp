#include "model/pyrowave_frame.hpp"

#include <cmath>
#include <cstdlib>

#include "model/require.hpp"

namespace kiln::model {
namespace {

// Both start at the least significant bit.
class BitReader {
 public:
  explicit BitReader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  int Read(int count) {
    Require(position + count <= 8 * bytes_.size(), "the frame is cut off");
    int value = 0;
    for (int i = 0; i < count; ++i, ++position)
      value |= (bytes_[position / 8] >> position % 8 & 1) << i;
    return value;
  }

  size_t position = 0;

 private:
  std::span<const uint8_t> bytes_;
};

struct BitWriter {
  void Write(int count, int value) {
    for (int i = 0; i < count; ++i, ++position) {
      bytes.resize(position / 8 + 1);
      bytes.back() |= (value >> i & 1) << position % 8;
    }
  }

  std::vector<uint8_t> bytes;
  size_t position = 0;
};

template <class Block, class Visit>
void ForEachPart(Block& block, Visit visit) {
  for (auto& part : block.parts) {
    if (part) visit(*part);
  }
}

// Calls visit(value, plane) for each bit of the planes, in the stream's order.
template <class Part, class Visit>
void ForEachPlaneBit(Part& part, Visit visit) {
  for (int subblock = 0; subblock < 8; ++subblock) {
    for (int plane = part.base_planes + part.extra_planes[subblock] - 1; plane >= 0; --plane) {
      for (int v = 0; v < 8; ++v) visit(part.values[8 * subblock + v], plane);
    }
  }
}

void CheckPortable(const Block32& block) {
  Require(block.quant_code <= 191, "a quant_code is over 191");
  int present = 0;
  ForEachPart(block, [&](const Block8& part) {
    ++present;
    Require(part.base_planes == 0 || part.extra_planes != std::array<int, 8>{},
            "a control word of zero has base planes");
  });
  Require(present > 0, "a ballot is empty");
}

Block32 ParseBlock(BitReader& bits, int sequence, bool as_ours) {
  const size_t start = bits.position;
  Block32 block;
  for (auto& part : block.parts) {
    if (bits.Read(1) != 0) part.emplace();
  }
  const size_t words = bits.Read(12);
  Require(bits.Read(4) == sequence, "a block is not of this frame");
  block.quant_code = bits.Read(8);
  block.index = bits.Read(24);

  ForEachPart(block, [&](Block8& part) {
    for (int& extra : part.extra_planes) extra = bits.Read(2);
  });
  ForEachPart(block, [&](Block8& part) {
    part.base_planes = bits.Read(4);
    part.scale_code = bits.Read(4);
  });
  ForEachPart(block, [&](Block8& part) {
    ForEachPlaneBit(part, [&](int& value, int plane) { value |= bits.Read(1) << plane; });
  });
  ForEachPart(block, [&](Block8& part) {
    for (int& value : part.values) value = value != 0 && bits.Read(1) != 0 ? -value : value;
  });
  const int padding = bits.Read(static_cast<int>((0 - bits.position) % 32));
  Require(bits.position - start == 32 * words, "a block's size is not that of its contents");
  Require(!as_ours || padding == 0, "a block's padding is not zero");
  if (as_ours) CheckPortable(block);
  return block;
}

int Blocks(int size) { return (size + 31) / 32; }

void Place(const Block32& block, int number, Plane& band) {
  const double block_scale = std::ldexp(8 + block.quant_code % 8, 1 - block.quant_code / 8);
  for (int i = 0; i < 16; ++i) {
    const std::optional<Block8>& part = block.parts[i];
    for (int v = 0; part && v < 64; ++v) {
      const int x = 32 * (number % Blocks(band.width)) + 8 * (i % 4) + 4 * (v / 32) + v % 8 / 2;
      const int y = 32 * (number / Blocks(band.width)) + 8 * (i / 4) + 2 * (v / 8 % 4) + v % 2;
      const int value = part->values[v];
      if (value == 0 || x >= band.width || y >= band.height) continue;
      band(x, y) =
          (value + std::copysign(0.5, value)) * block_scale * (part->scale_code / 8.0 + 0.25);
    }
  }
}

}  // namespace

int BlockCount(Shape shape, int finest_level) {
  int count = 0;
  for (const WaveletBand& band : EmptyBands(shape)) {
    if (band.level >= finest_level)
      count += Blocks(band.coefficients.width) * Blocks(band.coefficients.height);
  }
  return count;
}

WaveletFrame WaveletFrame::Parse(std::span<const uint8_t> bytes, bool as_ours) {
  BitReader bits(bytes);
  WaveletFrame frame{{bits.Read(14) + 1, bits.Read(14) + 1}, bits.Read(3)};
  Require(bits.Read(1) == 1, "the frame does not start with its header");
  frame.blocks.resize(bits.Read(24));
  Require(bits.Read(2) == 0, "the header is of a reserved kind");
  frame.shape.is_444 = bits.Read(1) != 0;
  frame.color_bits = bits.Read(5);

  const int required = as_ours ? BlockCount(frame.shape, 4) : 0;
  int next = 0;
  for (Block32& block : frame.blocks) {
    block = ParseBlock(bits, frame.sequence, as_ours);
    Require(block.index >= next, "blocks are out of order");
    Require(block.index == next || next >= required, "a block of the coarsest level is missing");
    next = block.index + 1;
  }
  Require(next >= required && next <= BlockCount(frame.shape), "the last block's index is wrong");
  Require(bits.position == 8 * bytes.size(), "bytes follow the last block");
  return frame;
}

std::vector<uint8_t> WaveletFrame::WriteBlock(const Block32& block) const {
  BitWriter body;
  ForEachPart(block, [&](const Block8& part) {
    for (const int extra : part.extra_planes) body.Write(2, extra);
  });
  ForEachPart(block,
              [&](const Block8& part) { body.Write(8, part.base_planes | part.scale_code << 4); });
  ForEachPart(block, [&](const Block8& part) {
    ForEachPlaneBit(part, [&](int value, int plane) { body.Write(1, std::abs(value) >> plane); });
  });
  ForEachPart(block, [&](const Block8& part) {
    for (const int value : part.values) body.Write(value != 0 ? 1 : 0, value < 0 ? 1 : 0);
  });
  body.Write(static_cast<int>((0 - body.position) % 32), 0);

  BitWriter bits;
  for (const auto& part : block.parts) bits.Write(1, part ? 1 : 0);
  bits.Write(12, static_cast<int>(2 + body.bytes.size() / 4));
  bits.Write(4, sequence);
  bits.Write(8, block.quant_code);
  bits.Write(24, block.index);
  bits.bytes.insert(bits.bytes.end(), body.bytes.begin(), body.bytes.end());
  return bits.bytes;
}

std::vector<uint8_t> WaveletFrame::Write() const {
  BitWriter bits;
  bits.Write(14, shape.width - 1);
  bits.Write(14, shape.height - 1);
  bits.Write(4, sequence | 8);
  bits.Write(26, static_cast<int>(blocks.size()));
  bits.Write(6, (shape.is_444 ? 1 : 0) | color_bits << 1);
  for (const Block32& block : blocks) {
    const std::vector<uint8_t> bytes = WriteBlock(block);
    bits.bytes.insert(bits.bytes.end(), bytes.begin(), bytes.end());
  }
  return bits.bytes;
}

std::vector<WaveletBand> WaveletFrame::Dequantise() const {
  std::vector<WaveletBand> bands = EmptyBands(shape);
  int first = 0;
  for (WaveletBand& band : bands) {
    const int count = Blocks(band.coefficients.width) * Blocks(band.coefficients.height);
    for (const Block32& block : blocks) {
      if (block.index >= first && block.index < first + count)
        Place(block, block.index - first, band.coefficients);
    }
    first += count;
  }
  return bands;
}

}  // namespace kiln::model
