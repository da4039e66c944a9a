#include "gpu/shaders/common.glsl"
#include "prores/gpu/arguments.inc"
#include "prores/syntax/contexts.inc"

#ifdef WORKGROUP_SIZE_IS_VARIANT
layout(local_size_x_id = 0) in;
#else
layout(local_size_x = kWorkgroupSize) in;
#endif

const int kMacroblockSide = 16;

int ShortAlphaBits(int depth) { return depth == 16 ? 6 : 3; }

// In blocks. Luma goes across a macroblock first, and chroma goes down first.
ivec2 BlockCorner(int component, int block) {
  return component == 0 ? ivec2((block >> 2) * 2 + (block & 1), (block >> 1) & 1)
                        : ivec2(block >> 1, block & 1);
}
