// Finds the planes and the signs of every 8x8 block.
//
// The host has checked only that each block lies inside the frame. A block that is too short for
// its planes gets empty entries. So tables and signs are all that is read past a block's end, by
// this kernel or by synthesis.comp, and the frame's padding covers that.
//
// WebGPU's variants: 0.
#version 450
#include "common.glsl"
#include "decoder_buffers.glsl"
#include "exchange.glsl"

ARGUMENTS(IndexArguments);
layout(binding = kIndexBinding) writeonly buffer Index { uvec4 entries[]; };
layout(binding = kDamageBinding) buffer Damage { uint short_block; };

// Most subblocks have no more planes than their first slice.
int CountSigns(uint first_slice, uint first_bit, int planes) {
  uint any = planes > 0 ? first_slice : 0u;
  for (int plane = SliceLength(planes); plane < planes; plane += 4)
    any |= FrameBits(first_bit + 8u * uint(plane));
  any |= any >> 16;
  return bitCount(int((any | any >> 8) & 0xFFu));
}

void main() {
  const int block = int(gl_WorkGroupID.x) * kBlocksPerGroup + BlockInGroup();
  const bool exists = block < arguments.block_count;
  const uint offset = exists ? frame[block] : kAbsent;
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
  const uint end_bit = 32u * (start + BitField(header, 16, 12));
  const uint planes_start = controls + 24u * present;
  // By their difference, since the planes that a frame's last block claims may end past 2^32.
  const bool is_sound = int(end_bit - planes_start) >= int(8u * planes.total);
  if (!is_sound) entry.tables = 0u;
  entry.first_plane_bit = is_sound ? planes_start + 8u * planes.before : 0u;

  uint first_bits[8];
  uint first_slices[8];
  UNROLLED_FOR(s, 8) {
    first_bits[s] =
        entry.first_plane_bit + 8u * uint(PlanesBefore(entry.tables, BasePlanes(entry.tables), s));
    first_slices[s] = PlaneSlice(first_bits[s], SliceLength(PlaneCount(entry.tables, s)));
  }
  uint sign_count = 0u;
  UNROLLED_FOR(s, 8) {
    const uint signs =
        uint(CountSigns(first_slices[s], first_bits[s], PlaneCount(entry.tables, s)));
    entry.sign_counts |= signs << (4 * s);
    sign_count += signs;
  }
  const Sums signs = SumOverBlock(sign_count);
  if (is_sound) entry.first_sign_bit = planes_start + 8u * planes.total + signs.before;

  if (offset != kAbsent && (!is_sound || entry.first_sign_bit + sign_count > end_bit)) {
    atomicMin(short_block, uint(block));
  }
  if (exists) {
    entries[gl_GlobalInvocationID.x] =
        uvec4(entry.first_plane_bit, entry.first_sign_bit, entry.tables, entry.sign_counts);
  }
}
