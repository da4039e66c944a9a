// One level of the inverse transform. A workgroup decodes the coefficients around its tile from the
// frame itself, so only LL bands ever pass through memory. Tiles start kReach left of the grid,
// which puts the edges of that window on the edges of subblocks.
//
// WebGPU's variants: kToLowBand, kToLowBand | kInSmallTiles, kToPlanes, kToRgb.
#version 450
#include "common.glsl"

VARIANT(kToLowBand);
ARGUMENTS(SynthesisArguments);
layout(binding = kLowBandsBinding) buffer LowBands { vec4 low_bands[]; };

const int kTarget = kVariant & ~kInSmallTiles;

#include "decoder_buffers.glsl"
#include "gpu/shaders/color.glsl"
#include "transform.glsl"
// These two build on those.
#include "dequantise.glsl"
#include "store_picture.glsl"

const int kMostRows = 6;
const int kWindowRows = kHeight + 2 * kReach;
// Until its rows are lifted, quads of low-pass and of high-pass samples take turns along them.
shared vec4 window[kWindowRows * kWindowQuads + kWindowRows / 4];

ivec2 WindowOrigin() {
  return ivec2(gl_WorkGroupID.xy) * ivec2(kWidth, kHeight) - ivec2(2 * kReach, kReach);
}

Subblock LoadLowBand(ivec2 position) {
  const int offset = arguments.level.coarse_low;
  return Subblock(
      low_bands[LowBandIndex(offset, BandSize(), position)] * kGainSquared,
      low_bands[LowBandIndex(offset, BandSize(), position + ivec2(0, 1))] * kGainSquared);
}

// A cell is one subblock of each band. In a large tile an invocation takes a whole cell.
void FillWindow() {
  const int kCellsAcross = (kWidth + 2 * kReach) / 8;
  const int kCells = kCellsAcross * kWindowRows / 4;
  const int kBands = kIsSmall ? 1 : 4;
  const int number = kIsSmall ? Invocation() % 32 : Invocation();
  const int first_band = kIsSmall ? Invocation() / 32 : 0;
  const ivec2 cell = ivec2(number % kCellsAcross, number / kCellsAcross);
  const ivec2 position = (WindowOrigin() >> 1) + cell * ivec2(4, 2);
  if (number >= kCells || any(greaterThanEqual(uvec2(position), uvec2(BandSize())))) return;

  // All loads go first, so that they are in flight together.
  SubblockBits bits[4];
  Subblock low;
  UNROLLED_FOR(i, kBands) {
    if (first_band + i == kLL && arguments.level.is_coarsest == 0) {
      low = LoadLowBand(position);
    } else {
      bits[i] = FindSubblock(PlaceOf(first_band + i, position));
    }
  }
  UNROLLED_FOR(i, kBands) {
    const int band = first_band + i;
    const float gain = band == kLL ? kGainSquared : band == kHH ? 1.0 / kGainSquared : 1.0;
    const Subblock values =
        band == kLL && arguments.level.is_coarsest == 0 ? low : Dequantise(bits[i], gain);
    window[WindowIndex(2 * cell.x + (band & 1), 4 * cell.y + (band >> 1))] = values.upper;
    window[WindowIndex(2 * cell.x + (band & 1), 4 * cell.y + (band >> 1) + 2)] = values.lower;
  }
}

int FirstColumnOf(int quad) { return 4 * quad - 3 * (quad % kQuadSpacing); }

// Each invocation takes a part of a row.
void LiftRows() {
  const int kParts = kIsSmall ? 4 : 2;
  const int kQuads = kWidth / 4 / kParts;
  const int kCount = 4 * kQuads + 2 * kReach;
  const int row = Invocation() % kWindowRows;
  const int first_quad = min(Invocation() / kWindowRows, kParts - 1) * kQuads;

  float samples[kTileWidth / 2 + 2 * kReach];
  UNROLLED_FOR(q, kQuads + 2) {
    const vec4 quad = window[WindowIndex(first_quad + q, row)];
    UNROLLED_FOR(i, 4) samples[8 * (q >> 1) + 2 * i + (q & 1)] = quad[i];
  }
  const int left = WindowOrigin().x + 4 * first_quad;
  if (left < 0) {
    UNROLLED_FOR(i, kReach) samples[2 * kReach - 1 - i] = samples[2 * kReach + 1 + i];
  }
  const int last = 2 * BandSize().x - 1 - left;
  if (last < kCount - 1) {
    [[unroll]] for (int end = kReach + 1; end < kCount - 1; end += 2) {
      UNROLLED_FOR(i, kReach) {
        if (end + 1 + i < kCount && end == last)
          samples[min(end + 1 + i, kCount - 1)] = samples[end - 1 - i];
      }
    }
  }
  SYNTHESISE(samples, kCount)
  barrier();
  if (Invocation() >= kParts * kWindowRows) return;
  UNROLLED_FOR(q, kQuads) {
    vec4 quad;
    UNROLLED_FOR(i, 4) quad[i] = samples[kReach + FirstColumnOf(q) + kQuadSpacing * i];
    window[WindowIndex(first_quad + q, row)] = quad;
  }
}

void Store(ivec2 position, vec4 samples) {
  if (kTarget == kToLowBand) {
    low_bands[LowBandIndex(arguments.level.fine_low, 2 * BandSize(), position)] = samples;
    return;
  }
  samples = clamp(samples, -0.5, 0.5);
  if (kTarget == kToPlanes) StoreInPlane(position, samples);
  if (kTarget == kToSemiPlanar) StoreSemiPlanar(position, samples);
  if (kTarget == kToRgb) StoreRgb(position, samples);
}

void StoreRows(ivec2 first, int count, vec4 samples[kMostRows + 2 * kReach]) {
  UNROLLED_FOR(i, kMostRows) {
    if (i < count) Store(first + ivec2(0, i), samples[kReach + i]);
  }
}

// Each invocation takes a few rows of a column of quads.
void LiftColumnsAndStore() {
  const int kQuads = kWidth / 4;
  const int kRows = kIsSmall ? 2 : kMostRows;
  const int quad = Invocation() % kQuads;
  const int first_row = Invocation() / kQuads * kRows;
  const int column = FirstColumnOf(quad);
  const ivec2 first = WindowOrigin() + kReach + ivec2(column, first_row);
  const ivec2 size = ivec2(arguments.planes.width, arguments.planes.height);
  if (first_row >= kHeight || first.x + 3 * kQuadSpacing < 0 || any(greaterThanEqual(first, size)))
    return;

  vec4 samples[kMostRows + 2 * kReach];
  UNROLLED_FOR(i, kRows + 2 * kReach) {
    const int y = Mirrored(first.y - kReach + i, 2 * BandSize().y);
    samples[i] = window[WindowIndex(quad, max(y - WindowOrigin().y, 0))];
  }
  SYNTHESISE(samples, kRows + 2 * kReach)
  const int count = min(kRows, size.y - first.y);
  if (kQuadSpacing > 1 && kTarget == kToPlanes) {
    WITH_OWN_VIEW(StoreRows(first, count, samples))
  } else {
    own_view = 0;
    StoreRows(first, count, samples);
  }
}

void main() {
  FillWindow();
  barrier();
  LiftRows();
  barrier();
  LiftColumnsAndStore();
}
