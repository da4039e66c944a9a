#include "gpu/shaders/common.glsl"
#include "prores/gpu/arguments.inc"
#include "prores/syntax/contexts.inc"

#ifndef WORKGROUP_SIZE
#define WORKGROUP_SIZE kWorkgroupSize
#endif
layout(local_size_x = WORKGROUP_SIZE) in;

const int kMacroblockSide = 16;

// The stream's first byte holds its highest bits.
uint SwapBytes(uint word) {
  const uint pairs = word << 16 | word >> 16;
  return (pairs & 0x00FF00FFu) << 8 | (pairs >> 8 & 0x00FF00FFu);
}

int ShortAlphaBits(int depth) { return depth == 16 ? 6 : 3; }

// In blocks. Luma goes across a macroblock first, and chroma goes down first.
ivec2 BlockCorner(int component, int block) {
  return component == 0 ? ivec2((block >> 2) * 2 + (block & 1), (block >> 1) & 1)
                        : ivec2(block >> 1, block & 1);
}
