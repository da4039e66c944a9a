#include "gpu/shaders/common.glsl"
#include "pyrowave/constants.inc"
#include "pyrowave/gpu/arguments.inc"

#ifdef WORKGROUP_SIZE_IS_VARIANT
layout(local_size_x_id = 0) in;
#else
layout(local_size_x = kWorkgroupSize) in;
#endif

const int kHeaderWords = 2;

float ScaleFactor(int scale_code) { return float(scale_code + 2) * 0.125; }

// The planes of an 8x8 block's subblocks, as far as the one before `subblock`.
int PlanesBefore(uint control, int base_planes, int subblock) {
  const int earlier = int(control) & ((1 << (2 * subblock)) - 1);
  return base_planes * subblock + bitCount(earlier) + bitCount(earlier & 0xAAAA);
}

// Times this, a nibble's bits go to the four bytes of a word in reverse, and back.
const uint kNibbleSpreader = 0x08040201u;
const uint kEachByte = 0x01010101u;

// The planes of a subblock are handled four at a time. The first slice takes the remainder.
int SliceLength(int planes_left) { return ((planes_left - 1) & 3) + 1; }
