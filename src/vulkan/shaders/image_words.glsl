// Each invocation moves one word of a few rows. The workgroups' z is the plane.
#extension GL_EXT_control_flow_attributes : require

#define KILN_CONSTANT const
#include "vulkan/image_arguments.inc"

layout(local_size_x = kWordsPerWorkgroup, local_size_y = kRowsPerWorkgroup / kRowsPerInvocation) in;
layout(constant_id = 0) const int kBits = 8;
layout(push_constant) uniform Arguments { ImageArguments arguments; };
layout(binding = 0) buffer Picture { uint picture[]; };

// A word holds this many channels, of one texel or of several.
const int kFields = kBits == 16 ? 2 : 4;

vec4 FieldLimits() { return kBits == 10 ? vec4(1023, 1023, 1023, 3) : vec4((1 << kBits) - 1); }
uvec4 FieldShifts() { return kBits * (kBits == 16 ? uvec4(0, 1, 0, 1) : uvec4(0, 1, 2, 3)); }
vec4 InMemoryOrder(vec4 texel) { return arguments.is_blue_first != 0 ? texel.bgra : texel; }

void MoveWord(ImagePlane plane, int index, ivec2 first_texel);

void main() {
  const ImagePlane plane = arguments.planes[gl_WorkGroupID.z];
  const int word = int(gl_GlobalInvocationID.x);
  if (word >= plane.stride) return;
  [[unroll]] for (int i = 0; i < kRowsPerInvocation; ++i) {
    const int y = kRowsPerInvocation * int(gl_GlobalInvocationID.y) + i;
    if (y < plane.height)
      MoveWord(plane, plane.offset + y * plane.stride + word,
               ivec2(word * (kFields >> (plane.channels >> 1)), y));
  }
}
