// Loads a column of quads for the forward transform, from a picture or from an LL band.

const int kMostColumnRows = 8 + 2 * kReach;
const int kColumnRows = kIsSmall ? 2 + 2 * kReach : kMostColumnRows;
const bool kIsWide = (kSource & kFromWideSamples) != 0;
const bool kIsPaired = (kSource & kFromChromaPairs) != 0;

// Mirrors about the padded size, and then repeats the picture's edge into the padding.
int SourceColumn(int x) { return min(Mirrored(x, 2 * BandSize().x), arguments.planes.width - 1); }
int SourceRow(int y) { return min(Mirrored(y, 2 * BandSize().y), arguments.planes.height - 1); }

vec4 SamplesOfFields(uvec4 fields) {
  const uint max_code = (1u << arguments.planes.depth) - 1u;
  return MapLevels(vec4(kIsWide ? min(fields >> arguments.planes.shift, max_code) : fields));
}

#ifdef WITH_VIEWS

layout(binding = kSampledViewsBinding) uniform sampler2D views[kViewCount];

#define OF_OWN_VIEW(function, a)           \
  (own_view == 0   ? function(views[0], a) \
   : own_view == 1 ? function(views[1], a) \
                   : function(views[2], a))

// The 2x2 texels from `first`, anticlockwise from the bottom left.
vec4 Gather(ivec2 first, vec2 texel_size) {
  const vec2 centre = vec2(first + 1) * texel_size;
  if (!kIsPaired) return OF_OWN_VIEW(textureGather, centre);
  return own_view == 1 ? textureGather(views[1], centre, 0) : textureGather(views[1], centre, 1);
}

// At 2^21 a float counts quarters. That is faster than converting it, and right however it rounds.
uvec4 FieldsOf(vec4 texels) {
  return floatBitsToUint(texels * (kIsWide ? 65535.0 : 255.0) + 2097152.5) >> 2 & 0xFFFFu;
}

// Neighbours stay neighbours or become one when edges mirror and repeat, so a gather serves them.
void GatherColumn(ivec2 lefts, int first_row, inout vec4 samples[kMostColumnRows]) {
  const vec2 texel_size = 1.0 / vec2(OF_OWN_VIEW(textureSize, 0));
  UNROLLED_FOR(i, kColumnRows / 2) {
    const int top = min(SourceRow(first_row + 2 * i), SourceRow(first_row + 2 * i + 1));
    const vec4 left = Gather(ivec2(lefts.x, top), texel_size);
    const vec4 right = Gather(ivec2(lefts.y, top), texel_size);
    samples[2 * i] = vec4(left.wz, right.wz);
    samples[2 * i + 1] = vec4(left.xy, right.xy);
  }
}

void LoadColumn(ivec2 first, out vec4 samples[kMostColumnRows]) {
  ivec4 x;
  UNROLLED_FOR(i, 4) x[i] = SourceColumn(first.x + i);
  WITH_OWN_VIEW(GatherColumn(min(x.xz, x.yw), first.y, samples))
  const ivec2 size = ivec2(arguments.planes.width, arguments.planes.height);
  if (first.x < 0 || first.y < 0 || any(greaterThan(first + ivec2(4, kColumnRows), size))) {
    UNROLLED_FOR(i, kColumnRows / 2) {
      const ivec2 y = ivec2(SourceRow(first.y + 2 * i), SourceRow(first.y + 2 * i + 1));
      const vec4 rows[2] = vec4[](samples[2 * i], samples[2 * i + 1]);
      UNROLLED_FOR(j, 2) {
        const vec4 row = y[j] > y[1 - j] ? rows[1] : rows[0];
        samples[2 * i + j] = mix(row.xxzz, row.yyww, greaterThan(x, x.yxwz));
      }
    }
  }
  UNROLLED_FOR(i, kColumnRows - 1) samples[i] = SamplesOfFields(FieldsOf(samples[i]));
}

#else

layout(binding = kPictureBinding) readonly buffer Picture { uint picture[]; };

// For the samples of an aligned quad the compiler sees which loads are the same.
uint LoadField(int quad, int column, int y) {
  const int bits = kIsWide ? 16 : 8;
  const int pixel_bits = kIsPaired ? 2 * bits : bits;
  const int bit = column * pixel_bits;
  const int row = PlaneRow(kIsPaired ? 0 : Component(), y);
  const uint word = picture[row + quad * (pixel_bits / 8) + (bit >> 5)];
  return BitField(word, (bit & 31) + (kIsPaired ? bits * Component() : 0), bits);
}

vec4 LoadQuad(ivec4 quad, ivec4 column, int y) {
  if (kSource != kFromLowBand) {
    uvec4 fields;
    UNROLLED_FOR(i, 4) fields[i] = LoadField(quad[i], column[i], y);
    return SamplesOfFields(fields);
  }
  vec4 samples;
  UNROLLED_FOR(i, 4) {
    const int index = LowBandIndex(arguments.level.fine_low, 2 * BandSize(), ivec2(4 * quad[i], y));
    samples[i] = low_bands[index][column[i]];
  }
  return samples;
}

void LoadColumn(ivec2 first, out vec4 samples[kMostColumnRows]) {
  if (first.x >= 0 && first.x + 4 <= arguments.planes.width) {
    UNROLLED_FOR(i, kColumnRows - 1)
      samples[i] = LoadQuad(ivec4(first.x >> 2), ivec4(0, 1, 2, 3), SourceRow(first.y + i));
  } else {
    ivec4 x;
    UNROLLED_FOR(i, 4) x[i] = SourceColumn(first.x + i);
    UNROLLED_FOR(i, kColumnRows - 1) samples[i] = LoadQuad(x >> 2, x & 3, SourceRow(first.y + i));
  }
}

#endif
