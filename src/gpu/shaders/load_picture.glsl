// Loads a picture of any pixel format, from its buffer or through its views, as 16-bit Y'CbCr that
// is 4:2:2 or 4:4:4. It filters and mixes as src/picture does on the CPU. The includer declares
// kVariant and `arguments.source`.

#include "gpu/shaders/fields.glsl"

const int kShiftX = (kVariant & kHalfWidthChroma) != 0 ? 1 : 0;
const bool kIs420 = (kVariant & kHalfHeightChroma) != 0;
const bool kMixes = (kVariant & kMixedComponents) != 0;
const bool kKeepsSites = (kVariant & kKeptSites) != 0;

// The plane of a component, and its field within a pixel of that.
ivec2 PlaceOf(int component) {
  if (kOrder == kPairFields) return ivec2(min(component, 1), component == 2 ? 1 : 0);
  return kOrder == kPlaneFields ? ivec2(component, 0) : ivec2(0, component);
}

#ifdef WITH_VIEWS

layout(binding = kSampledViewsBinding) uniform sampler2D views[kViewCount];

// Indexing views by a variable would need a feature of the device.
vec4 TexelAt(int plane, ivec2 position) {
  if (kIsRgb || plane == 0) return texelFetch(views[0], position, 0);
  if (kOrder == kPairFields || plane == 1) return texelFetch(views[1], position, 0);
  return plane == 2 ? texelFetch(views[2], position, 0) : texelFetch(views[3], position, 0);
}

uint FieldAt(int component, ivec2 position) {
  const ivec2 place = PlaceOf(component);
  const float level = clamp(TexelAt(place.x, position)[place.y], 0.0, 1.0);
  return uint(level * float(MaxCode(kFieldBits == 10 && component == kAlpha ? 2 : kFieldBits)) +
              0.5);
}

#else

layout(binding = kPictureBinding) readonly buffer Picture { uint picture[]; };

// Counted along the row.
int FieldNumber(int component, int x) {
  if (kOrder == kPackedFields) return component == 0 ? 2 * x + 1 : 4 * x + 2 * (component - 1);
  if (kOrder == kPairFields && component == 0) return x;
  const bool swaps = kIsRgb && arguments.source.color.is_blue_first != 0 && (component & 1) == 0;
  return kFieldsPerPixel * x + (swaps ? 2 - component : PlaceOf(component).y);
}

uint FieldAt(int component, ivec2 position) {
  const int plane = PlaceOf(component).x;
  const uint number = uint(FieldNumber(component, position.x));
  const int row =
      arguments.source.planes.offsets[plane] + position.y * arguments.source.planes.strides[plane];
  const uint word = picture[row + int(number / uint(kFieldsPerWord))];
  const uint field =
      word >> (number % uint(kFieldsPerWord) * uint(kFieldBits)) & MaxCode(kFieldBits);
  return kIsFloat ? uint(clamp(unpackHalf2x16(field).x, 0.0, 1.0) * 65535.0 + 0.5) : field;
}

#endif

// Columns past the edges repeat.
float CodeAt(int component, int x, int y) {
  const int shift = component == 1 || component == 2 ? kShiftX : 0;
  x = clamp(x, 0, (arguments.source.planes.width - 1) >> shift);
  return float(min(FieldAt(component, ivec2(x, y)) >> arguments.source.sample_shift,
                   MaxCode(arguments.source.planes.depth)));
}

// 4:2:0's chroma lies between two rows, and the fields of a picture take turns at its rows.
float ChromaInRow(int component, int x, int y) {
  if (!kIs420) return CodeAt(component, x, y);
  const int count = arguments.source.field_count;
  const int in_field = y >> (count - 1);
  const int last = (arguments.source.planes.height - 1) >> 1;
  const int nearest = (in_field >> 1) * count + (y & (count - 1));
  ivec2 rows = ivec2(nearest, nearest + ((in_field & 1) != 0 ? count : -count));
  rows += count * (ivec2(lessThan(rows, ivec2(0))) - ivec2(greaterThan(rows, ivec2(last))));
  rows = clamp(rows, 0, last);
  return mix(CodeAt(component, x, rows.x), CodeAt(component, x, rows.y), 0.25);
}

float CodeAtPixel(int component, int x, int y) {
  if (component == 0 || kShiftX == 0) return CodeAt(component, x, y);
  return mix(ChromaInRow(component, x >> 1, y),
             ChromaInRow(component, (x >> 1) + 2 * (x & 1) - 1, y),
             arguments.source.color.is_sited_left != 0 ? 0.5 * float(x & 1) : 0.25);
}

float Factor(int component, int column) {
  return arguments.source.color.matrix[4 * component + column];
}

// Without its offset.
float SampleAtPixel(int component, int x, int y) {
  x = clamp(x, 0, arguments.source.planes.width - 1);
  if (!kMixes) return Factor(component, component) * CodeAtPixel(component, x, y);
  return Factor(component, 0) * CodeAtPixel(0, x, y) + Factor(component, 1) * CodeAtPixel(1, x, y) +
         Factor(component, 2) * CodeAtPixel(2, x, y);
}

float SubsampledChroma(int component, int x, int y) {
  x = min(x, (arguments.source.planes.width - 1) >> 1);
  if (kMixes || kShiftX == 0) {
    return 0.5 * SampleAtPixel(component, 2 * x, y) +
           0.25 * (SampleAtPixel(component, 2 * x - 1, y) + SampleAtPixel(component, 2 * x + 1, y));
  }
  float code = ChromaInRow(component, x, y);
  if (arguments.source.color.is_sited_left == 0)
    code = mix(code, ChromaInRow(component, x - 1, y), 0.25);
  return Factor(component, component) * code;
}

// x counts the result's own samples, and may lie past the picture's edge, which then repeats.
float LoadSample(int component, int x, int y) {
  float value;
  if (kKeepsSites) {
    value = Factor(component, component) * CodeAt(component, x, y);
  } else if (component != 0 && arguments.source.color.chroma_shift != 0) {
    value = SubsampledChroma(component, x, y);
  } else {
    value = SampleAtPixel(component, x, y);
  }
  return clamp(value + Factor(component, 3), 0.0, 65535.0);
}

uint LoadAlpha(int x, int y, int depth) {
  const bool may_have_alpha = kOrder == kPlaneFields || kOrder == kRgbaFields;
  if (!may_have_alpha || arguments.source.alpha_scale == 0.0) return MaxCode(depth);
  return uint(roundEven(CodeAt(kAlpha, x, y) * arguments.source.alpha_scale));
}
