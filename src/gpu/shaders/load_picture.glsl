// Loads a picture of any pixel format, from its buffer or through its views, as 16-bit Y'CbCr that
// is 4:2:2 or 4:4:4. It filters and mixes as src/picture does on the CPU. The includer declares
// kVariant and `arguments.source`.

#ifndef WITH_VIEWS
layout(binding = kPictureBinding) readonly buffer Picture { uint picture[]; };
#endif

#include "gpu/shaders/load_codes.glsl"

const bool kMixes = (kVariant & kMixedComponents) != 0;
const bool kKeepsSites = (kVariant & kKeptSites) != 0;

// Columns past the edges repeat.
float CodeAt(int component, int x, int y) {
  const int shift = component == 1 || component == 2 ? kShiftX : 0;
  x = clamp(x, 0, (arguments.source.planes.width - 1) >> shift);
  return LoadCode(component, ivec2(x, y));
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
