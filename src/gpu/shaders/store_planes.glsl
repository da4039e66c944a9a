// Stores samples in planes of 16-bit words, in the picture's buffer or through its views. Stores
// are fastest when neighbouring invocations make neighbouring ones.

#include "gpu/shaders/planes.glsl"

#ifdef WITH_VIEWS

#include "gpu/shaders/store_texel.glsl"

const int kSamplesPerStore = 1;

void StoreSamples(int plane, ivec2 position, uint codes) {
  StoreTexel(plane, position, uvec4(codes), 65535.0);
}

#else

layout(binding = kPictureBinding) buffer Picture { uint picture[]; };

const int kSamplesPerStore = 2;

// The position's column is even, and its sample is in the low half of `codes`.
void StoreSamples(int plane, ivec2 position, uint codes) {
  picture[FirstWordOfRow(plane, position.y) + (position.x >> 1)] = codes;
}

#endif
