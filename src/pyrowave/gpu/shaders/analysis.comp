// One level of the forward transform, a tile to a workgroup.
#version 450
#include "common.glsl"

layout(constant_id = 0) const int kSource = kFromLowBand;
layout(push_constant) uniform Arguments { AnalysisArguments arguments; };
layout(binding = 0) readonly buffer Picture { uint picture[]; };
layout(binding = 1) buffer LowBands { vec4 low_bands[]; };

#define COEFFICIENT_ACCESS writeonly
#include "coefficients.glsl"
#include "transform.glsl"

const bool kIsWide = (kSource & kFromWideSamples) != 0;
const bool kIsPaired = (kSource & kFromChromaPairs) != 0;

shared vec4 window[kTileHeight * kWindowQuads + kTileHeight / 4];

ivec2 TileOrigin() { return ivec2(gl_WorkGroupID.xy) * ivec2(kTileWidth, kTileHeight); }

// For the samples of an aligned quad the compiler sees which loads are the same.
uint LoadCode(int quad, int column, int y) {
  const int bits = kIsWide ? 16 : 8;
  const int pixel_bits = kIsPaired ? 2 * bits : bits;
  const int bit = column * pixel_bits;
  const int row = PlaneRow(kIsPaired ? 0 : Component(), y);
  const uint word = picture[row + quad * (pixel_bits / 8) + (bit >> 5)];
  const uint code = BitField(word, (bit & 31) + (kIsPaired ? bits * Component() : 0), bits);
  return kIsWide ? min(code >> arguments.planes.shift, (1u << arguments.planes.depth) - 1u) : code;
}

vec4 LoadQuad(ivec4 quad, ivec4 column, int y) {
  vec4 samples;
  UNROLLED_FOR(i, 4) {
    if (kSource == kFromLowBand) {
      const int index =
          LowBandIndex(arguments.level.fine_low, 2 * BandSize(), ivec2(4 * quad[i], y));
      samples[i] = low_bands[index][column[i]];
    } else {
      samples[i] = float(LoadCode(quad[i], column[i], y));
    }
  }
  return kSource == kFromLowBand ? samples : MapLevels(samples);
}

// Mirrors about the padded size, and then repeats the picture's edge into the padding.
int SourceColumn(int x) { return min(Mirrored(x, 2 * BandSize().x), arguments.planes.width - 1); }
int SourceRow(int y) { return min(Mirrored(y, 2 * BandSize().y), arguments.planes.height - 1); }

// Each invocation takes a few rows of a column of quads.
void LoadAndLiftColumns() {
  const int kRows = 8;
  const int quad = Invocation() % kWindowQuads;
  const int first_row = Invocation() / kWindowQuads * kRows;
  if (first_row >= kTileHeight) return;
  const ivec2 first = TileOrigin() - kReach + ivec2(4 * quad, first_row);

  vec4 samples[kRows + 2 * kReach];
  if (first.x >= 0 && first.x + 4 <= arguments.planes.width) {
    UNROLLED_FOR(i, samples.length() - 1) {
      samples[i] = LoadQuad(ivec4(first.x >> 2), ivec4(0, 1, 2, 3), SourceRow(first.y + i));
    }
  } else {
    ivec4 x;
    UNROLLED_FOR(i, 4) x[i] = SourceColumn(first.x + i);
    UNROLLED_FOR(i, samples.length() - 1)
      samples[i] = LoadQuad(x >> 2, x & 3, SourceRow(first.y + i));
  }
  ANALYSE(samples, samples.length())
  UNROLLED_FOR(i, kRows) window[WindowIndex(quad, first_row + i)] = samples[kReach + i];
}

void LiftRow(int first_quad, int row, out vec4 low, out vec4 high) {
  float samples[8 + 2 * kReach];
  UNROLLED_FOR(q, samples.length() / 4) {
    const vec4 quad = window[WindowIndex(first_quad + q, row)];
    UNROLLED_FOR(i, 4) samples[4 * q + i] = quad[i];
  }
  ANALYSE(samples, samples.length())
  UNROLLED_FOR(i, 4) {
    low[i] = samples[kReach + 2 * i];
    high[i] = samples[kReach + 2 * i + 1];
  }
}

uvec2 PackRow(vec4 row) { return uvec2(packSnorm2x16(row.xy), packSnorm2x16(row.zw)); }

void StoreSubblock(int orientation, ivec2 position, Subblock values, float gain) {
  const vec4 inside = vec4(lessThan(position.x + ivec4(0, 1, 2, 3), BandSize().xxxx));
  values.upper *= inside;
  values.lower *= position.y + 1 < BandSize().y ? inside : vec4(0);
  const vec4 largest = max(abs(values.upper), abs(values.lower));
  const float peak = max(max(largest.x, largest.y), max(max(largest.z, largest.w), 1e-20));

  const SubblockPlace place = PlaceOf(orientation, position);
  const int index = SubblockIndex(place.block, place.block8, place.subblock);
  peaks[index] = peak * gain;
  upper_rows[index] = PackRow(values.upper / peak);
  lower_rows[index] = PackRow(values.lower / peak);
}

// Each invocation makes one subblock of all four bands.
void LiftRowsAndStore() {
  const ivec2 cell = ivec2(Invocation() % (kTileWidth / 8), Invocation() / (kTileWidth / 8));
  const ivec2 position = TileOrigin() / 2 + cell * ivec2(4, 2);
  if (4 * cell.y >= kTileHeight || any(greaterThanEqual(position, BandSize()))) return;

  Subblock bands[4];
  LiftRow(2 * cell.x, 4 * cell.y, bands[kLL].upper, bands[kHL].upper);
  LiftRow(2 * cell.x, 4 * cell.y + 1, bands[kLH].upper, bands[kHH].upper);
  LiftRow(2 * cell.x, 4 * cell.y + 2, bands[kLL].lower, bands[kHL].lower);
  LiftRow(2 * cell.x, 4 * cell.y + 3, bands[kLH].lower, bands[kHH].lower);
  StoreSubblock(kHL, position, bands[kHL], 1.0);
  StoreSubblock(kLH, position, bands[kLH], 1.0);
  StoreSubblock(kHH, position, bands[kHH], kGainSquared);
  if (arguments.level.is_coarsest != 0) {
    StoreSubblock(kLL, position, bands[kLL], 1.0 / kGainSquared);
  } else {
    const int offset = arguments.level.coarse_low;
    low_bands[LowBandIndex(offset, BandSize(), position)] = bands[kLL].upper / kGainSquared;
    low_bands[LowBandIndex(offset, BandSize(), position + ivec2(0, 1))] =
        bands[kLL].lower / kGainSquared;
  }
}

void main() {
  LoadAndLiftColumns();
  barrier();
  LiftRowsAndStore();
}
