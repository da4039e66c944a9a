// Loads the codes of a picture of any pixel format, from its buffer or through its views. Floats
// give unrounded codes of 16 bits, and grey is three planes that are the same one. The includer
// declares kVariant, `arguments.source`, and without views `picture`.

#include "gpu/shaders/fields.glsl"

const int kShiftX = (kVariant & kHalfWidthChroma) != 0 ? 1 : 0;
const bool kIs420 = (kVariant & kHalfHeightChroma) != 0;

// The plane of a component, and its field within a pixel of that.
ivec2 PlaceOf(int component) {
  if (kOrder == kPairFields) return ivec2(min(component, 1), component == 2 ? 1 : 0);
  return kOrder == kPlaneFields ? ivec2(component, 0) : ivec2(0, component);
}

// The comparison is false for NaN.
float Saturated(float level) { return level > 0.0 ? min(level, 1.0) : 0.0; }

float CodeOfField(uint field) {
  return float(min(field >> arguments.source.sample_shift, MaxCode(arguments.source.planes.depth)));
}

#ifdef WITH_VIEWS

layout(binding = kSampledViewsBinding) uniform sampler2D views[kViewCount];

// Indexing views by a variable would need a feature of the device.
vec4 TexelAt(int plane, ivec2 position) {
  if (kIsRgb || plane == 0) return texelFetch(views[0], position, 0);
  if (kOrder == kPairFields || plane == 1) return texelFetch(views[1], position, 0);
  return plane == 2 ? texelFetch(views[2], position, 0) : texelFetch(views[3], position, 0);
}

float LoadCode(int component, ivec2 position) {
  const ivec2 place = PlaceOf(component);
  const float level = Saturated(TexelAt(place.x, position)[place.y]);
  if (kIsFloat) return level * 65535.0;
  const int bits = kFieldBits == 10 && component == kAlpha ? 2 : kFieldBits;
  return CodeOfField(uint(level * float(MaxCode(bits)) + 0.5));
}

#else

// Counted along the row.
int FieldNumber(int component, int x) {
  if (kOrder == kPackedFields) return component == 0 ? 2 * x + 1 : 4 * x + 2 * (component - 1);
  if (kOrder == kPairFields && component == 0) return x;
  const bool swaps = kIsBlueFirst && (component & 1) == 0;
  return kFieldsPerPixel * x + (swaps ? 2 - component : PlaceOf(component).y);
}

float LoadCode(int component, ivec2 position) {
  const int plane = PlaceOf(component).x;
  const uint number = uint(FieldNumber(component, position.x));
  const int row =
      arguments.source.planes.offsets[plane] + position.y * arguments.source.planes.strides[plane];
  const uint word = picture[row + int(number / uint(kFieldsPerWord))];
  if (kFieldBits == 32) return Saturated(uintBitsToFloat(word)) * 65535.0;
  const uint field =
      word >> (number % uint(kFieldsPerWord) * uint(kFieldBits)) & MaxCode(kFieldBits);
  return kIsFloat ? Saturated(unpackHalf2x16(field).x) * 65535.0 : CodeOfField(field);
}

#endif
