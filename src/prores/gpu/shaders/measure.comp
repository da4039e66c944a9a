// Finds the sizes of strings of colour at the rungs that steer.comp has chosen. A workgroup's y is
// its component and its z picks some of those rungs. Its x takes turns with the others at the
// slices.
#version 450
#define WORKGROUP_SIZE kPositions
#include "common.glsl"

ARGUMENTS(CodingArguments);

#include "lists.glsl"
#include "search.glsl"
#include "sums.glsl"
// This builds on those.
#include "symbols.glsl"

uint Measure(List list, int rung) {
  const int count = GatherLevels(list, rung);
  int bits = Invocation() < list.blocks ? DcCodeword(Invocation()).bits : 0;
  for (int index = list.blocks + Invocation(); index < count; index += kPositions) {
    const Codewords codewords = AcCodewords(index, index == list.blocks);
    bits += codewords.first.bits + codewords.second.bits;
  }
  return uint(SumOverWorkgroup(bits).total + 7) >> 3;
}

void main() {
  const int first_slot = int(gl_WorkGroupID.z) * arguments.rungs_each;
  if (search.next_rungs[first_slot] < 0) return;
  const int component = int(gl_WorkGroupID.y);
  const bool is_sample = arguments.round < kSampleRounds;
  const int stride = is_sample ? arguments.sample_stride : 1;
  for (int slice = int(gl_WorkGroupID.x) * stride + stride / 2; slice < tables.slice_count;
       slice += int(gl_NumWorkGroups.x) * stride) {
    const List list = ListOf(slice, component);
    LoadList(list);
    for (int slot = first_slot; slot < first_slot + arguments.rungs_each; ++slot) {
      const int rung = search.next_rungs[slot];
      if (rung < 0) break;
      const uint size = Measure(list, rung);
      if (Invocation() == 0) {
        string_sizes[SizeIndex(rung, slice, component)] = size;
        atomicAdd(search.totals[(is_sample ? kMostRungs : 0) + rung], size);
      }
    }
  }
}
