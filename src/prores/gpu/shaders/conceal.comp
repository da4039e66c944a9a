// Reports the spoiled slices, and fills each from the edges of its good neighbours, as
// cpu/concealment.cpp does. A workgroup has one slice, and usually ends at once.
//
// WebGPU's variants: 0.
#version 450
#define STORES_ARE_RARE
#include "common.glsl"
#include "slice.glsl"

// The host clears what it has read. The faults of slices' headers it knows already.
layout(binding = kReportBinding) buffer Report {
  int has_faults;
  int reported_faults[];
};

const int kAbove = 0;
const int kBelow = 1;
const int kLeft = 2;
const int kRight = 3;

// For the component in hand: each neighbour's first word in `edges`, or -1 if it is no good.
ivec4 neighbours;
ivec2 size;

int FaultOf(Slice slice) {
  const int first = 4 * slice.number;
  const int of_alpha = arguments.component_count > kAlpha ? faults[first + kAlpha] : kNoFault;
  return max(max(faults[first], faults[first + 1]), max(faults[first + 2], of_alpha));
}

int NeighbourAt(ivec2 step, int component) {
  const ivec2 place = ivec2(gl_WorkGroupID.xy) + step;
  if (any(greaterThanEqual(uvec2(place), uvec2(arguments.slices_per_row, arguments.rows))))
    return -1;
  const Slice slice = SliceAt(place);
  return slice.scale != 0 && FaultOf(slice) == kNoFault ? FirstEdgeWord(slice, component) : -1;
}

// Each neighbour's nearest sample counts by its nearness.
uint SampleAt(int component, ivec2 at) {
  const ivec4 words = ivec4(ivec2(kMacroblockSide + at.x), ivec2(at.y));
  const ivec4 distances = ivec4(at.y + 1, size.y - at.y, at.x + 1, size.x - at.x);
  float sum = 0.0;
  float weights = 0.0;
  UNROLLED_FOR(side, 4) {
    if (neighbours[side] >= 0) {
      const uint word = edges[neighbours[side] + words[side]];
      const float weight = 1.0 / float(distances[side]);
      sum += weight * float(side == kAbove || side == kLeft ? word >> 16 : word & 0xFFFFu);
      weights += weight;
    }
  }
  if (weights > 0.0) return uint(sum / weights + 0.5);
  return component == kAlpha ? MaxCode(arguments.alpha_depth) : 1u << (arguments.planes.depth - 1);
}

void main() {
  const Slice slice = SliceAt(ivec2(gl_WorkGroupID.xy));
  const int fault = FaultOf(slice);
  if (slice.scale != 0 && fault == kNoFault) return;
  if (slice.scale != 0 && Invocation() == 0) {
    has_faults = 1;
    reported_faults[slice.number] = fault;
  }
  for (int component = 0; component < arguments.component_count; ++component) {
    neighbours[kAbove] = NeighbourAt(ivec2(0, -1), component);
    neighbours[kBelow] = NeighbourAt(ivec2(0, 1), component);
    neighbours[kLeft] = NeighbourAt(ivec2(-1, 0), component);
    neighbours[kRight] = NeighbourAt(ivec2(1, 0), component);
    size = SizeOf(slice, component);
    StoreSlice(slice, component);
  }
}
