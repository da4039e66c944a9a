// Converts RGB pixels to 16-bit planes of Y'CbCr. Each invocation takes two rows of four pixels.
#version 450
#include "common.glsl"

ARGUMENTS(GatherArguments);
layout(binding = kPictureBinding) buffer Picture { uint picture[]; };

#include "gpu/shaders/color.glsl"

#ifdef WITH_VIEWS

layout(binding = kSampledViewsBinding) uniform sampler2D views[kViewCount];

vec3 LoadPixel(ivec2 position) {
  return roundEven(texelFetch(views[0], position, 0).rgb * float((1 << arguments.rgb.depth) - 1));
}

#else

vec3 LoadPixel(ivec2 position) {
  const uint word = picture[arguments.rgb.offset + position.y * arguments.rgb.stride + position.x];
  return vec3(
      bitfieldExtract(uvec3(word) >> RgbShifts(arguments.rgb.depth), 0, arguments.rgb.depth));
}

#endif

// A vector each of red, green and blue. Edges repeat.
mat3x4 LoadPixels(ivec4 x, int y) {
  const ivec2 last = ivec2(arguments.rgb.width, arguments.rgb.height) - 1;
  mat4x3 pixels;
  UNROLLED_FOR(i, 4) pixels[i] = LoadPixel(clamp(ivec2(x[i], y), ivec2(0), last));
  return transpose(pixels);
}

// Stores `count` samples, 2 or 4, of a plane that is subsampled by `shift`.
void Store(int component, int shift, ivec2 position, mat3x4 pixels, int count) {
  const ivec2 size = ivec2(arguments.rgb.width, arguments.rgb.height) >> shift;
  if (position.y >= size.y) return;
  const uvec4 codes = ToCodes(Mix(component, pixels[0], pixels[1], pixels[2]), 16);
  const int word =
      arguments.offsets[component] + position.y * ((size.x + 1) >> 1) + (position.x >> 1);
  picture[word] = codes.x | codes.y << 16;
  if (count == 4 && position.x + 2 < size.x) picture[word + 1] = codes.z | codes.w << 16;
}

// The pixels at the two chroma sites, as the first two of the result.
mat3x4 AtChromaSites(mat3x4 rows[2], ivec2 position) {
  mat3x4 both = 0.5 * (rows[0] + rows[1]);
  mat3x4 before = both;
  if (arguments.color.is_sited_left != 0) {
    const ivec4 x = ivec4(position.x - 1);
    before = 0.5 * (LoadPixels(x, position.y) + LoadPixels(x, position.y + 1));
  }
  UNROLLED_FOR(c, 3) {
    vec2 beside = both[c].yw;
    if (arguments.color.is_sited_left != 0) beside = 0.5 * (beside + vec2(before[c].x, both[c].y));
    both[c].xy = 0.5 * (both[c].xz + beside);
  }
  return both;
}

void main() {
  const ivec2 position = ivec2(gl_GlobalInvocationID.xy) * ivec2(4, 2);
  if (position.x >= arguments.rgb.width) return;
  const ivec4 x = position.x + ivec4(0, 1, 2, 3);
  const mat3x4 rows[2] = mat3x4[](LoadPixels(x, position.y), LoadPixels(x, position.y + 1));
  const bool is_subsampled = arguments.color.chroma_shift != 0;
  UNROLLED_FOR(c, 3) {
    if (c > 0 && is_subsampled) {
      Store(c, 1, position >> 1, AtChromaSites(rows, position), 2);
    } else {
      UNROLLED_FOR(y, 2) Store(c, 0, position + ivec2(0, y), rows[y], 4);
    }
  }
}
