// Stores a quad of the inverse transform's samples in a picture.

layout(binding = kPictureBinding) buffer Picture { uint picture[]; };

#ifdef WITH_VIEWS

// The columns from one sample of a quad to the next. Small texels are stored much faster when
// neighbouring invocations have neighbouring ones.
const int kQuadSpacing = kTarget == kToPlanes || kTarget == kToSemiPlanar ? 8 : 1;

#include "gpu/shaders/store_texel.glsl"

void StoreChannels(int plane, ivec2 position, uvec4 codes) {
  StoreTexel(plane, position, codes << arguments.planes.shift,
             arguments.planes.depth == 8 ? 255.0 : 65535.0);
}

void StoreCodes(ivec2 position, uvec4 codes) {
  UNROLLED_FOR(i, 4) {
    const int x = position.x + kQuadSpacing * i;
    if (uint(x) < uint(arguments.planes.width))
      StoreChannels(own_view, ivec2(x, position.y), uvec4(codes[i]));
  }
}

void StoreChromaPairs(ivec2 position, uvec4 pairs) {
  UNROLLED_FOR(i, 2) {
    const int x = position.x + kQuadSpacing * i;
    if (uint(2 * x) < uint(arguments.planes.width))
      StoreChannels(1, ivec2(x, position.y), i == 0 ? pairs : pairs.zwzw);
  }
}

void StorePixel(ivec2 position, uvec3 codes) {
  const uint max_code = (1u << arguments.planes.depth) - 1u;
  StoreTexel(0, position, uvec4(codes, max_code), float(max_code));
}

#else

const int kQuadSpacing = 1;

void StoreWords(int row, int x, uvec4 codes) {
  if (arguments.planes.depth == 8) {
    picture[row + (x >> 2)] = codes.x | codes.y << 8 | codes.z << 16 | codes.w << 24;
  } else {
    const uvec2 words = (codes.xz | codes.yw << 16) << arguments.planes.shift;
    picture[row + (x >> 1)] = words.x;
    if (x + 2 < arguments.planes.width) picture[row + (x >> 1) + 1] = words.y;
  }
}

void StoreCodes(ivec2 position, uvec4 codes) {
  StoreWords(PlaneRow(Component(), position.y), position.x, codes);
}

void StoreChromaPairs(ivec2 position, uvec4 pairs) {
  StoreWords(PlaneRow(1, position.y), 2 * position.x, pairs);
}

void StorePixel(ivec2 position, uvec3 codes) {
  const int depth = arguments.planes.depth;
  codes <<= RgbShifts(depth);
  picture[PlaneRow(0, position.y) + position.x] =
      codes.r | codes.g | codes.b | 0xFFFFFFFFu << (3 * depth);
}

#endif

void StoreInPlane(ivec2 position, vec4 samples) {
  const float max_code = arguments.source_max_code;
  if (max_code != 0.0) samples = roundEven(samples * max_code + 0.5 * max_code);
  StoreCodes(position, ToCodes(MapLevels(samples), arguments.planes.depth));
}

ivec2 ChromaSize() {
  return ivec2(arguments.planes.width, arguments.planes.height) >> arguments.color.chroma_shift;
}

// Edges repeat. Plane 0 is Cb.
uvec4 ChromaCodes(int plane, ivec4 x, int y) {
  const ivec2 size = ChromaSize();
  const int row =
      arguments.chroma_offset + (plane * size.y + clamp(y, 0, size.y - 1)) * ((size.x + 1) >> 1);
  x = clamp(x, 0, size.x - 1);
  uvec4 codes;
  UNROLLED_FOR(i, 4) codes[i] = BitField(picture[row + (x[i] >> 1)], 16 * (x[i] & 1), 16);
  return codes;
}

void StoreSemiPlanar(ivec2 position, vec4 luma) {
  StoreInPlane(position, luma);
  if ((position.y & 1) != 0) return;
  const int within_tile = kQuadSpacing == 1 ? 0 : Invocation() % kQuadSpacing;
  const ivec2 first = (position + ivec2(within_tile, 0)) >> 1;
  const ivec4 x = first.x + kQuadSpacing * ivec4(0, 1, 0, 1);
  const uvec4 cb = ChromaCodes(0, x, first.y);
  const uvec4 cr = ChromaCodes(1, x, first.y);
  StoreChromaPairs(first, uvec4(cb.x, cr.x, cb.y, cr.y));
}

vec4 ChromaAtPixels(int plane, ivec2 position) {
  vec4 codes;
  if (arguments.color.chroma_shift == 0) {
    codes = vec4(ChromaCodes(plane, position.x + ivec4(0, 1, 2, 3), position.y));
  } else {
    const ivec4 x = (position.x >> 1) + ivec4(-1, 0, 1, 2);
    const int nearest = position.y >> 1;
    const vec4 around = mix(vec4(ChromaCodes(plane, x, nearest)),
                            vec4(ChromaCodes(plane, x, nearest + 2 * (position.y & 1) - 1)), 0.25);
    codes = mix(around.yyzz, around.xzyw,
                arguments.color.is_sited_left != 0 ? vec4(0, 0.5, 0, 0.5) : vec4(0.25));
  }
  return codes * (1.0 / 65535.0) - 0.5;
}

void StoreRgb(ivec2 position, vec4 luma) {
  const vec4 cb = ChromaAtPixels(0, position);
  const vec4 cr = ChromaAtPixels(1, position);
  uvec4 rgb[3];
  UNROLLED_FOR(c, 3) rgb[c] = ToCodes(Mix(c, luma, cb, cr), arguments.planes.depth);
  UNROLLED_FOR(i, 4) {
    if (position.x + i < arguments.planes.width)
      StorePixel(position + ivec2(i, 0), uvec3(rgb[0][i], rgb[1][i], rgb[2][i]));
  }
}
