// One level of the inverse transform. A workgroup decodes the coefficients around its tile from the
// frame itself, so only LL bands ever pass through memory. Tiles start kReach left of the grid,
// which puts the edges of that window on the edges of subblocks.
#version 450
#include "common.glsl"

layout(constant_id = 0) const int kTarget = kToLowBand;
layout(push_constant) uniform Arguments { SynthesisArguments arguments; };
layout(binding = 2) buffer LowBands { vec4 low_bands[]; };

#include "color.glsl"
#include "decoder_buffers.glsl"
#include "transform.glsl"
// These two build on those.
#include "dequantise.glsl"
#include "store_picture.glsl"

const int kWindowRows = kTileHeight + 2 * kReach;
shared vec4 window[kWindowRows * kWindowQuads + kWindowRows / 4];

ivec2 WindowOrigin() {
  return ivec2(gl_WorkGroupID.xy) * ivec2(kTileWidth, kTileHeight) - ivec2(2 * kReach, kReach);
}

Subblock LoadLowBand(ivec2 position) {
  if (arguments.level.is_coarsest != 0) {
    const SubblockPlace place = PlaceOf(kLL, position);
    return Dequantise(EntryAt(place), place.subblock, kGainSquared);
  }
  const int offset = arguments.level.coarse_low;
  return Subblock(
      low_bands[LowBandIndex(offset, BandSize(), position)] * kGainSquared,
      low_bands[LowBandIndex(offset, BandSize(), position + ivec2(0, 1))] * kGainSquared);
}

void Interleave(int quad, int row, vec4 even, vec4 odd) {
  window[WindowIndex(quad, row)] = vec4(even.x, odd.x, even.y, odd.y);
  window[WindowIndex(quad + 1, row)] = vec4(even.z, odd.z, even.w, odd.w);
}

// Each invocation takes one subblock of all four bands.
void FillWindow() {
  const ivec2 cell = ivec2(Invocation() % (kWindowQuads / 2), Invocation() / (kWindowQuads / 2));
  const ivec2 position = (WindowOrigin() >> 1) + cell * ivec2(4, 2);
  if (4 * cell.y >= kWindowRows || any(greaterThanEqual(uvec2(position), uvec2(BandSize()))))
    return;

  const int subblock = PlaceOf(kHL, position).subblock;
  const Block8Entry hl_entry = EntryAt(PlaceOf(kHL, position));
  const Block8Entry lh_entry = EntryAt(PlaceOf(kLH, position));
  const Block8Entry hh_entry = EntryAt(PlaceOf(kHH, position));
  const Subblock ll = LoadLowBand(position);
  const Subblock hl = Dequantise(hl_entry, subblock, 1.0);
  Interleave(2 * cell.x, 4 * cell.y, ll.upper, hl.upper);
  Interleave(2 * cell.x, 4 * cell.y + 2, ll.lower, hl.lower);
  const Subblock lh = Dequantise(lh_entry, subblock, 1.0);
  const Subblock hh = Dequantise(hh_entry, subblock, 1.0 / kGainSquared);
  Interleave(2 * cell.x, 4 * cell.y + 1, lh.upper, hh.upper);
  Interleave(2 * cell.x, 4 * cell.y + 3, lh.lower, hh.lower);
}

// Each invocation takes half a row.
void LiftRows() {
  const int kQuads = kTileWidth / 8;
  const bool has_row = Invocation() < 2 * kWindowRows;
  const int row = Invocation() % kWindowRows;
  const int first_quad = Invocation() < kWindowRows ? 0 : kQuads;
  const int left = WindowOrigin().x + 4 * first_quad;
  const int width = 2 * BandSize().x;

  float samples[4 * kQuads + 2 * kReach];
  if (left >= 0 && left + samples.length() <= width) {
    UNROLLED_FOR(q, kQuads + 2) {
      const vec4 quad = window[WindowIndex(first_quad + q, row)];
      UNROLLED_FOR(i, 4) samples[4 * q + i] = quad[i];
    }
  } else {
    UNROLLED_FOR(i, samples.length()) {
      const int x = max(Mirrored(left + i, width) - WindowOrigin().x, 0);
      samples[i] = window[WindowIndex(x >> 2, row)][x & 3];
    }
  }
  SYNTHESISE(samples)
  barrier();
  if (!has_row) return;
  UNROLLED_FOR(q, kQuads) {
    const int i = kReach + 4 * q;
    window[WindowIndex(first_quad + q, row)] =
        vec4(samples[i], samples[i + 1], samples[i + 2], samples[i + 3]);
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

// Each invocation takes a few rows of a column of quads.
void LiftColumnsAndStore() {
  const int kQuads = kTileWidth / 4;
  const int kRows = kTileHeight * kQuads / kWorkgroupSize;
  const int quad = Invocation() % kQuads;
  const ivec2 first = WindowOrigin() + kReach + ivec2(4 * quad, Invocation() / kQuads * kRows);
  const ivec2 size = ivec2(arguments.planes.width, arguments.planes.height);
  if (any(greaterThanEqual(uvec2(first), uvec2(size)))) return;

  vec4 samples[kRows + 2 * kReach];
  UNROLLED_FOR(i, samples.length()) {
    const int y = Mirrored(first.y - kReach + i, 2 * BandSize().y);
    samples[i] = window[WindowIndex(quad, max(y - WindowOrigin().y, 0))];
  }
  SYNTHESISE(samples)
  UNROLLED_FOR(i, kRows) {
    if (first.y + i < size.y) Store(first + ivec2(0, i), samples[kReach + i]);
  }
}

void main() {
  FillWindow();
  barrier();
  LiftRows();
  barrier();
  LiftColumnsAndStore();
}
