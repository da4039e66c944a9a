#version 450
#include "image_words.glsl"

layout(binding = kFirstStorageImage) uniform writeonly image2D first;
layout(binding = kFirstStorageImage + 1) uniform writeonly image2D second;
layout(binding = kFirstStorageImage + 2) uniform writeonly image2D third;

void Store(ImagePlane plane, ivec2 position, vec4 texel) {
  if (position.x >= plane.width) return;
  if (gl_WorkGroupID.z == 0u) imageStore(first, position, texel);
  if (gl_WorkGroupID.z == 1u) imageStore(second, position, texel);
  if (gl_WorkGroupID.z == 2u) imageStore(third, position, texel);
}

void MoveWord(ImagePlane plane, int index, ivec2 first_texel) {
  // A quarter of a code more gives the right one even on GPUs that round down.
  const vec4 fields =
      (vec4(uvec4(picture[index]) >> FieldShifts() & uvec4(FieldLimits())) + 0.25) / FieldLimits();
  if (plane.channels == 1) {
    [[unroll]] for (int i = 0; i < kFields; ++i)
      Store(plane, first_texel + ivec2(i, 0), vec4(fields[i]));
  } else {
    Store(plane, first_texel, InMemoryOrder(fields));
    if (plane.channels < kFields) Store(plane, first_texel + ivec2(1, 0), fields.zwzw);
  }
}
