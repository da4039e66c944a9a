// One level of the forward transform, a tile to a workgroup.
#version 450
#include "common.glsl"

VARIANT(kFromLowBand);
ARGUMENTS(AnalysisArguments);
layout(binding = 1) buffer LowBands { vec4 low_bands[]; };

const int kSource = kVariant & ~kInSmallTiles;

#define COEFFICIENT_ACCESS writeonly
#include "coefficients.glsl"
#include "transform.glsl"
// This builds on those.
#include "load_picture.glsl"

shared vec4 window[kTileHeight * kWindowQuads + kTileHeight / 4];

ivec2 TileOrigin() { return ivec2(gl_WorkGroupID.xy) * ivec2(kWidth, kHeight); }

// Each invocation takes a few rows of a column of quads.
void LoadAndLiftColumns() {
  const int kRows = kColumnRows - 2 * kReach;
  const int kQuads = (kWidth + 2 * kReach) / 4;
  const int quad = Invocation() % kQuads;
  const int first_row = Invocation() / kQuads * kRows;
  if (first_row >= kHeight) return;
  const ivec2 first = TileOrigin() - kReach + ivec2(4 * quad, first_row);

  vec4 samples[kMostColumnRows];
  LoadColumn(first, samples);
  ANALYSE(samples, kColumnRows)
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

// Makes one subblock of LL and HL, or of LH and HH if `down` is 1.
void LiftAndStorePair(ivec2 cell, ivec2 position, int down) {
  Subblock low;
  Subblock high;
  LiftRow(2 * cell.x, 4 * cell.y + down, low.upper, high.upper);
  LiftRow(2 * cell.x, 4 * cell.y + down + 2, low.lower, high.lower);
  StoreSubblock(kHL + 2 * down, position, high, down == 1 ? kGainSquared : 1.0);
  if (down == 1 || arguments.level.is_coarsest != 0) {
    StoreSubblock(kLL + 2 * down, position, low, down == 1 ? 1.0 : 1.0 / kGainSquared);
  } else {
    const int offset = arguments.level.coarse_low;
    low_bands[LowBandIndex(offset, BandSize(), position)] = low.upper / kGainSquared;
    low_bands[LowBandIndex(offset, BandSize(), position + ivec2(0, 1))] = low.lower / kGainSquared;
  }
}

// A cell is one subblock of each band. In a large tile an invocation takes a whole cell.
void LiftRowsAndStore() {
  const int number = kIsSmall ? Invocation() % 64 : Invocation();
  const ivec2 cell = ivec2(number % (kWidth / 8), number / (kWidth / 8));
  const ivec2 position = TileOrigin() / 2 + cell * ivec2(4, 2);
  if (4 * cell.y >= kHeight || any(greaterThanEqual(position, BandSize()))) return;
  UNROLLED_FOR(i, kIsSmall ? 1 : 2)
    LiftAndStorePair(cell, position, kIsSmall ? Invocation() / 64 : i);
}

void main() {
  LoadAndLiftColumns();
  barrier();
  LiftRowsAndStore();
}
