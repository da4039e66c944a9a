// The kernels use no subgroup operations and no types under 32 bits, take at most 16 KiB of shared
// memory, and reach barriers only in uniform control flow. So one source suits every device. Loops
// test at their top, because Mesa 22's lavapipe miscompiles values that leave a do-while.
#extension GL_EXT_control_flow_attributes : require

#define KILN_CONSTANT const
#include "gpu/arguments.inc"

// The translator to WGSL takes no expressions of specialisation constants, nor the pointers to
// arguments that the optimiser would share between branches.
#ifdef WEBGPU_VARIANT
#define ARGUMENTS(Type)                                                                    \
  layout(binding = kArgumentsBinding) readonly buffer Arguments { Type bound_arguments; }; \
  Type arguments = bound_arguments
#define VARIANT(usual) const int kVariant = WEBGPU_VARIANT
#else
#define ARGUMENTS(Type) \
  layout(push_constant) uniform Arguments { Type arguments; }
#define VARIANT(usual) layout(constant_id = 0) const int kVariant = usual
#endif

#define UNROLLED_FOR(i, count) [[unroll]] for (int i = 0; i < (count); ++i)

const int kAlpha = 3;

int DivCeil(int value, int divisor) { return (value + divisor - 1) / divisor; }

int Invocation() { return int(gl_LocalInvocationIndex); }

uint BitField(uint word, int first, int count) { return bitfieldExtract(word, first, count); }

uint MaxCode(int depth) { return (1u << depth) - 1u; }
