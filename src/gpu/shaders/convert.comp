// Makes one plane of a picture in any pixel format, from planes of 16-bit Y'CbCr and alpha that lie
// after the picture in its buffer, or from scale.comp's planes of floats. Every plane has room for
// the picture's height. It filters, mixes and rounds as src/picture does on the CPU.
//
// An invocation makes the fields of one word, or through a view those of one texel, in a few rows.
//
// WebGPU's variants: kRgbaFields | kByteFields, kRgbaFields | kByteFields | kHalfWidthChroma.
#version 450
#include "common.glsl"

layout(local_size_x = kConvertWorkgroupSize) in;

VARIANT(kPlaneFields);
ARGUMENTS(ConvertArguments);
layout(binding = kPictureBinding) buffer Picture { uint picture[]; };

#include "color.glsl"
#include "fields.glsl"

const int kSourceShift = (kVariant & kHalfWidthChroma) != 0 ? 1 : 0;
const bool kIsScaled = (kVariant & kFromScaled) != 0;
const bool kMixes = (kVariant & kToMixedYcbcr) != 0;

int SourceWidth(int shift) { return (arguments.width + shift) >> shift; }

// Edges repeat.
float SourceAt(int component, int x, int y) {
  const int full = kIsScaled ? arguments.width : (arguments.width + 1) >> 1;
  const int chroma = kIsScaled ? SourceWidth(kSourceShift) : (SourceWidth(kSourceShift) + 1) >> 1;
  const bool is_chroma = component == 1 || component == 2;
  const int before = component == 0 ? 0 : full + (component - 1) * chroma;
  const int row = arguments.source + before * arguments.height + y * (is_chroma ? chroma : full);
  x = clamp(x, 0, SourceWidth(is_chroma ? kSourceShift : 0) - 1);
  if (kIsScaled) return uintBitsToFloat(picture[row + x]);
  return float(BitField(picture[row + (x >> 1)], 16 * (x & 1), 16));
}

// At a column of chroma that has 2^shift pixels to each sample.
float ChromaInRow(int component, int shift, int x, int y) {
  const bool is_sited_left = arguments.color.is_sited_left != 0;
  if (shift == kSourceShift) return SourceAt(component, x, y);
  if (shift == 0) {
    return mix(SourceAt(component, x >> 1, y), SourceAt(component, (x >> 1) + 2 * (x & 1) - 1, y),
               is_sited_left ? 0.5 * float(x & 1) : 0.25);
  }
  const float beside = mix(SourceAt(component, 2 * x + 1, y), SourceAt(component, 2 * x - 1, y),
                           is_sited_left ? 0.5 : 0.0);
  return 0.5 * (SourceAt(component, 2 * x, y) + beside);
}

// 4:2:0 takes the mean of two rows, which in an interlaced picture are of one field.
float ChromaAt(int component, int x, int y) {
  if (kIsScaled && !kMixes) return SourceAt(component, x, y);
  if ((kVariant & kToHalfHeight) == 0)
    return ChromaInRow(component, (kVariant & kToHalfWidth) != 0 ? 1 : 0, x, y);
  const int upper = arguments.field_count == 2 ? 2 * y - (y & 1) : 2 * y;
  const int lower = upper + arguments.field_count;
  return 0.5 * (ChromaInRow(component, 1, x, upper) +
                ChromaInRow(component, 1, x, lower < arguments.height ? lower : upper));
}

uint Rounded(float code, int depth, int reserved) {
  return uint(roundEven(clamp(code, float(reserved), float(int(MaxCode(depth)) - reserved))));
}

uint CodeAt(int component, int x, int y) {
  if (component == kAlpha) {
    if (arguments.has_alpha == 0) return MaxCode(arguments.alpha_depth);
    return Rounded(SourceAt(kAlpha, x, y), arguments.alpha_depth, 0);
  }
  float code;
  if (kIsRgb || (kMixes && component == 0)) {
    code = Mix(component, vec4(SourceAt(0, x, y)), vec4(ChromaInRow(1, 0, x, y)),
               vec4(ChromaInRow(2, 0, x, y)))
               .x;
  } else if (kMixes) {
    code =
        Mix(component, vec4(ChromaAt(0, x, y)), vec4(ChromaAt(1, x, y)), vec4(ChromaAt(2, x, y))).x;
  } else {
    code = (component == 0 ? SourceAt(0, x, y) : ChromaAt(component, x, y)) *
               arguments.color.matrix[5 * component] +
           arguments.color.matrix[4 * component + 3];
  }
  return Rounded(code, arguments.depth, arguments.reserved_codes);
}

// `field` counts within the pixel, or for kPackedFields within half of a pair: Cb Y' or Cr Y'.
uint FieldAt(int x, int field, int y) {
  if (kOrder == kPackedFields) {
    if (x >> 1 >= SourceWidth(1)) return 0u;
    return field == 1 ? CodeAt(0, x, y) : CodeAt(1 + (x & 1), x >> 1, y);
  }
  return CodeAt(kIsRgb ? field : arguments.plane + field, x, y) << arguments.sample_shift;
}

// For floats. Unlike a division, this rounds alike on every GPU, and gives 1 for the highest code.
vec4 LevelsOf(uvec4 codes) { return vec4(codes) * (1.0 / 65535.0); }

#ifdef WITH_VIEWS

#include "store_texel.glsl"

const bool kHasViews = true;

uvec4 FieldsAt(int x, int y) {
  uvec4 codes = uvec4(0u);
  UNROLLED_FOR(field, kFieldsPerPixel) codes[field] = FieldAt(x, field, y);
  return codes;
}

void Store(int x, int y, uvec4 codes) {
  const float max_code = float(MaxCode(min(kFieldBits, 16)));
  if (kFieldBits == 10) codes.a *= 0x155u;
  if (kIsFloat) {
    StoreInView(0, ivec2(x, y), LevelsOf(codes));
  } else {
    StoreTexel(kIsRgb ? 0 : arguments.plane, ivec2(x, y), codes, max_code);
  }
}

#else

const bool kHasViews = false;

uvec4 FieldsAt(int word, int y) {
  uvec4 codes = uvec4(0u);
  UNROLLED_FOR(i, kFieldsPerWord) {
    const uint number = uint(word * kFieldsPerWord + i);
    const uint fields = uint(kFieldsPerPixel);
    int field = int(number % fields);
    if (kIsBlueFirst && (field & 1) == 0) field ^= 2;
    codes[i] = FieldAt(int(number / fields), field, y);
  }
  return codes;
}

void Store(int word, int y, uvec4 codes) {
  uint fields = 0u;
  UNROLLED_FOR(i, kFieldsPerWord) fields |= codes[i] << (i * kFieldBits);
  const vec2 levels = LevelsOf(codes).xy;
  if (kIsFloat) fields = kFieldBits == 32 ? floatBitsToUint(levels.x) : packHalf2x16(levels);
  picture[arguments.offset + y * arguments.units + word] = fields;
}

#endif

void main() {
  const int unit = int(gl_GlobalInvocationID.x);
  const int first_row = int(gl_WorkGroupID.y) * kConvertRows;
  if (unit >= arguments.units) return;
  // The loads of a batch are in flight together. Words that span several pixels have many already.
  const int kBatch = kHasViews || kOrder == kRgbaFields ? kConvertRows : 1;
  const int end_row = min(first_row + kConvertRows, arguments.rows);
  for (int y = first_row; y < end_row; y += kBatch) {
    uvec4 codes[kConvertRows];
    UNROLLED_FOR(i, kBatch) codes[i] = FieldsAt(unit, min(y + i, end_row - 1));
    UNROLLED_FOR(i, kBatch) {
      if (y + i < end_row) Store(unit, y + i, codes[i]);
    }
  }
}
