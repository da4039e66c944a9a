// Finds the planes and the signs of every 8x8 block.
#version 450
#include "common.glsl"
#include "decoder_buffers.glsl"
#include "exchange.glsl"

layout(push_constant) uniform Arguments { IndexArguments arguments; };
layout(binding = 1) writeonly buffer Index { uvec4 entries[]; };
layout(binding = 4) buffer Damage { uint short_block; };

int CountSigns(uint first_bit, int planes) {
  uint any = 0u;
  for (int left = planes; left > 0; left -= 4, first_bit += 32u) {
    any |= PlaneSlice(first_bit, min(left, 4));
  }
  any |= any >> 16;
  return bitCount(int((any | any >> 8) & 0xFFu));
}

void main() {
  const bool exists = BlockIndex() < arguments.block_count;
  const uint offset = exists ? frame[BlockIndex()] : kAbsent;
  const uint start = offset == kAbsent ? 0u : uint(arguments.block_count) + offset / 4u;
  const uint header = offset == kAbsent ? 0u : frame[start];
  const uint present = uint(bitCount(int(header & 0xFFFFu)));
  const uint controls = 32u * (start + uint(kHeaderWords));

  Block8Entry entry = Block8Entry(0u, 0u, 0u, 0u);
  if (BitField(header, Block8(), 1) != 0u) {
    const uint rank = uint(bitCount(int(BitField(header, 0, Block8()))));
    entry.tables = (FrameBits(controls + 16u * rank) & 0xFFFFu) |
                   (FrameBits(controls + 16u * present + 8u * rank) & 0xFFu) << 16 |
                   frame[start + 1u] << 24;
  }
  const Sums planes = SumOverBlock(uint(PlanesBefore(entry.tables, BasePlanes(entry.tables), 8)));
  entry.first_plane_bit = controls + 24u * present + 8u * planes.before;

  uint sign_count = 0u;
  uint next_bit = entry.first_plane_bit;
  UNROLLED_FOR(subblock, 8) {
    const int count = PlaneCount(entry.tables, subblock);
    const uint signs = uint(CountSigns(next_bit, count));
    entry.sign_counts |= signs << (4 * subblock);
    sign_count += signs;
    next_bit += 8u * uint(count);
  }
  const Sums signs = SumOverBlock(sign_count);
  entry.first_sign_bit = controls + 24u * present + 8u * planes.total + signs.before;

  const uint end_bit = 32u * (start + BitField(header, 16, 12));
  if (sign_count != 0u && entry.first_sign_bit + sign_count > end_bit) {
    atomicMin(short_block, uint(BlockIndex()));
  }
  if (exists) {
    entries[gl_GlobalInvocationID.x] =
        uvec4(entry.first_plane_bit, entry.first_sign_bit, entry.tables, entry.sign_counts);
  }
}
