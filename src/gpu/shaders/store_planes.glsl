// Stores samples in planes of 16-bit words, in the picture's buffer or through its views. The
// includer sets kStoreBatch, the rows that one call stores.

#include "gpu/shaders/planes.glsl"

#ifdef WITH_VIEWS

#include "gpu/shaders/store_texel.glsl"

const int kSamplesPerStore = 1;

void StoreSamples(int plane, ivec2 position, uint codes) {
  StoreTexel(plane, position, uvec4(codes, 0u, 0u, 0u), 65535.0);
}

#else

layout(binding = kPictureBinding) buffer Picture { uint picture[]; };

const int kSamplesPerStore = 2;

// The position's column is even, and its sample is in the low half of `codes`.
void StoreSamples(int plane, ivec2 position, uint codes) {
  picture[FirstWordOfRow(plane, position.y) + (position.x >> 1)] = codes;
}

#endif

void StoreInPlane(int plane, ivec2 first, int row_step, int end_row, uint codes[kStoreBatch]) {
  UNROLLED_FOR(i, kStoreBatch) {
    if (first.y + i * row_step < end_row)
      StoreSamples(plane, first + ivec2(0, i * row_step), codes[i]);
  }
}

// Stores in every row_step-th row from `first`, short of end_row. A view is picked once for all.
void StoreColumn(int plane, ivec2 first, int row_step, int end_row, uint codes[kStoreBatch]) {
#ifdef WITH_VIEWS
  if (plane == 0) StoreInPlane(0, first, row_step, end_row, codes);
  if (plane == 1) StoreInPlane(1, first, row_step, end_row, codes);
  if (plane == 2) StoreInPlane(2, first, row_step, end_row, codes);
  if (plane == 3) StoreInPlane(3, first, row_step, end_row, codes);
#else
  StoreInPlane(plane, first, row_step, end_row, codes);
#endif
}
