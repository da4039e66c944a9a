#version 450
#extension GL_EXT_samplerless_texture_functions : require
#include "image_words.glsl"

layout(binding = kFirstSampledImage) uniform texture2D first;
layout(binding = kFirstSampledImage + 1) uniform texture2D second;
layout(binding = kFirstSampledImage + 2) uniform texture2D third;

vec4 Load(ImagePlane plane, ivec2 position) {
  position.x = min(position.x, plane.width - 1);
  if (gl_WorkGroupID.z == 0u) return texelFetch(first, position, 0);
  return gl_WorkGroupID.z == 1u ? texelFetch(second, position, 0) : texelFetch(third, position, 0);
}

void MoveWord(ImagePlane plane, int index, ivec2 first_texel) {
  vec4 fields = vec4(0);
  if (plane.channels == 1) {
    [[unroll]] for (int i = 0; i < kFields; ++i)
      fields[i] = Load(plane, first_texel + ivec2(i, 0)).r;
  } else {
    fields = InMemoryOrder(Load(plane, first_texel));
    if (plane.channels < kFields) fields.zw = Load(plane, first_texel + ivec2(1, 0)).rg;
  }
  const uvec4 placed = uvec4(fields * FieldLimits() + 0.5) << FieldShifts();
  picture[index] = placed.x | placed.y | (kFields == 4 ? placed.z | placed.w : 0u);
}
