// The kernels use no subgroup operations and no types under 32 bits, take at most 16 KiB of shared
// memory, and reach barriers only in uniform control flow. So one source suits every device. Loops
// test at their top, because Mesa 22's lavapipe miscompiles values that leave a do-while.
#extension GL_EXT_control_flow_attributes : require

#define KILN_CONSTANT const
#include "pyrowave/constants.inc"
#include "pyrowave/gpu/arguments.inc"

#ifdef WORKGROUP_SIZE_IS_VARIANT
layout(local_size_x_id = 0) in;
#else
layout(local_size_x = kWorkgroupSize) in;
#endif

// WebGPU has no push constants. The translator to WGSL takes no expressions of specialisation
// constants, nor the pointers to arguments that the optimiser would share between branches.
#ifdef WEBGPU_VARIANT
#define ARGUMENTS(Type)                                                    \
  layout(binding = 5) readonly buffer Arguments { Type bound_arguments; }; \
  Type arguments = bound_arguments
#define VARIANT(usual) const int kVariant = WEBGPU_VARIANT
#else
#define ARGUMENTS(Type) \
  layout(push_constant) uniform Arguments { Type arguments; }
#define VARIANT(usual) layout(constant_id = 0) const int kVariant = usual
#endif

#define UNROLLED_FOR(i, count) [[unroll]] for (int i = 0; i < (count); ++i)

const int kHeaderWords = 2;

int DivCeil(int value, int divisor) { return (value + divisor - 1) / divisor; }

int Invocation() { return int(gl_LocalInvocationIndex); }

uint BitField(uint word, int first, int count) { return bitfieldExtract(word, first, count); }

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
