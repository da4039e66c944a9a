// Stores a quad of the inverse transform's samples in a picture.

layout(binding = 0) buffer Picture { uint picture[]; };

void StoreCodes(int row, int x, uvec4 codes) {
  if (arguments.planes.depth == 8) {
    picture[row + (x >> 2)] = codes.x | codes.y << 8 | codes.z << 16 | codes.w << 24;
  } else {
    const uvec2 words = (codes.xz | codes.yw << 16) << arguments.planes.shift;
    picture[row + (x >> 1)] = words.x;
    if (x + 2 < arguments.planes.width) picture[row + (x >> 1) + 1] = words.y;
  }
}

void StoreInPlane(ivec2 position, vec4 samples) {
  const float max_code = arguments.source_max_code;
  if (max_code != 0.0) samples = roundEven(samples * max_code + 0.5 * max_code);
  StoreCodes(PlaneRow(Component(), position.y), position.x,
             ToCodes(MapLevels(samples), arguments.planes.depth));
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
  const ivec2 first = position >> 1;
  const uvec4 cb = ChromaCodes(0, first.x + ivec4(0, 1, 0, 1), first.y);
  const uvec4 cr = ChromaCodes(1, first.x + ivec4(0, 1, 0, 1), first.y);
  StoreCodes(PlaneRow(1, first.y), position.x, uvec4(cb.x, cr.x, cb.y, cr.y));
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
  const int depth = arguments.planes.depth;
  uvec4 pixels = uvec4(0xFFFFFFFFu << (3 * depth));
  UNROLLED_FOR(c, 3) pixels |= ToCodes(Mix(c, luma, cb, cr), depth) << RgbShifts(depth)[c];
  UNROLLED_FOR(i, 4) {
    if (position.x + i < arguments.planes.width) {
      picture[PlaneRow(0, position.y) + position.x + i] = pixels[i];
    }
  }
}
