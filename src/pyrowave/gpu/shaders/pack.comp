// Codes a group of blocks in shared memory, and copies them to the frame in one run.
#version 450
#include "common.glsl"
#include "search.glsl"
// This builds on those.
#include "quantiser.glsl"

layout(binding = 7) writeonly buffer Result { uint result[]; };

shared uint coded[kBlocksPerGroup * kMaxBlockWords];

void PutBits(int first, uint bits) {
  const uint spilled = bits >> 1 >> (31 - (first & 31));
  atomicOr(coded[first >> 5], bits << (first & 31));
  if (spilled != 0u) atomicOr(coded[(first >> 5) + 1], spilled);
}

void PutHeader(int start, BlockChoice block) {
  const uint scale = floatBitsToUint(block.scale);
  const uint quant_code = (131u - (scale >> 23)) << 3 | BitField(scale, 20, 3);
  // An empty block claims one 8x8 block with no planes.
  const uint first = max(block.ballot, 1u) | uint(block.words << 16 | arguments.sequence << 28);
  // The block before may put its last, empty run of signs on this word.
  atomicOr(coded[start], first);
  coded[start + 1] = quant_code | uint(own_block) << 8;
}

void PutSubblock(int subblock, int planes, Step step, inout int plane_bit, inout int sign_bit) {
  const int fractions[8] = LoadFractions(subblock);
  const float peak = peaks[OwnSubblock(subblock)];
  uint levels[8];
  uint signs = 0u;
  int sign_count = 0;
  PRECISE_FOR_8(v, {
    levels[v] = uint(LevelOf(InSteps(fractions[v], peak, step), step, planes));
    if (levels[v] != 0u) signs |= uint(fractions[v]) >> 31 << sign_count++;
  })
  PutBits(sign_bit, signs);
  sign_bit += sign_count;

  while (planes > 0) {
    const int length = SliceLength(planes);
    planes -= length;
    uint slice = 0u;
    UNROLLED_FOR(v, 8)
      slice |= (BitField(levels[v], planes, 4) * kNibbleSpreader >> 3 & kEachByte) << v;
    PutBits(plane_bit, slice >> (32 - 8 * length));
    plane_bit += 8 * length;
  }
}

void PutBlock8(int start, BlockChoice block) {
  const Choice own = block.own;
  const int present = bitCount(int(block.ballot));
  const int rank = bitCount(int(BitField(block.ballot, 0, Block8())));
  const int controls = 32 * (start + kHeaderWords);
  int plane_bit = controls + 24 * present + 8 * block.planes.x;
  int sign_bit = controls + 24 * present + 8 * block.planes.y + block.signs.x;

  uint control = 0u;
  for (int subblock = 0; subblock < 8; ++subblock) {
    const int planes = PlanesOf(own, subblock);
    control |= uint(planes - own.base_planes) << (2 * subblock);
    if (planes > 0) PutSubblock(subblock, planes, own.step, plane_bit, sign_bit);
  }
  PutBits(controls + 16 * rank, control);
  PutBits(controls + 16 * present + 8 * rank, uint(own.scale_code << 4 | own.base_planes));
}

void main() {
  const int index = int(gl_WorkGroupID.x) * kBlocksPerGroup + BlockInGroup();
  const BlockChoice block = ChooseBlock(index, index < fine_blocks ? fine_rung : coarse_rung);
  Exchange(uint(block.words));
  int start = 0;
  int words = 0;
  UNROLLED_FOR(i, kBlocksPerGroup) {
    if (i == BlockInGroup()) start = words;
    words += int(exchanged[16 * i]);
  }
  for (int i = Invocation(); i < words; i += kWorkgroupSize) coded[i] = 0u;
  barrier();

  if (block.words != 0 && Block8() == 0) PutHeader(start, block);
  if (block.words != 0 && block.own.planes != 0u) PutBlock8(start, block);
  barrier();

  const int offset = int(groups[GroupIndex(kSlots, int(gl_WorkGroupID.x))].x);
  words = min(words, arguments.budget_words - offset);
  // The frame is in the host's memory, and the bus is fastest in whole lines.
  for (int i = Invocation() - offset % kWorkgroupSize; i < words; i += kWorkgroupSize) {
    if (i >= 0) result[kResultWords + offset + i] = coded[i];
  }
}
