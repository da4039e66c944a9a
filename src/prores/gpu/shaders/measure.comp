// Finds the sizes of strings of colour at the rungs that steer.comp has chosen. A workgroup's y is
// its component and its z the rung's slot. Its x takes turns with the others at the slices.
#version 450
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
  for (int index = list.blocks + Invocation(); index < count; index += kWorkgroupSize) {
    const Codewords codewords = AcCodewords(index, index == list.blocks);
    bits += codewords.first.bits + codewords.second.bits;
  }
  Offer(bits);
  return uint(SumOfOffers(0, kWorkgroupSize) + 7) >> 3;
}

void main() {
  const int rung = search.next_rungs[gl_WorkGroupID.z];
  if (rung < 0) return;
  LoadCodebooks();
  const int component = int(gl_WorkGroupID.y);
  const bool is_sample = arguments.round < kSampleRounds;
  const int stride = is_sample ? arguments.sample_stride : 1;
  uint total = 0u;
  for (int slice = int(gl_WorkGroupID.x) * stride + stride / 2; slice < tables.slice_count;
       slice += int(gl_NumWorkGroups.x) * stride) {
    const uint size = Measure(ListOf(slice, component), rung);
    if (Invocation() == 0) string_sizes[SizeIndex(rung, slice, component)] = size;
    total += size;
  }
  if (Invocation() == 0) atomicAdd(search.totals[(is_sample ? kMostRungs : 0) + rung], total);
}
