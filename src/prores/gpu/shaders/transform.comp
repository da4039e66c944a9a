// Makes the list of one of a slice's strings from the picture. lists.glsl has its layout.
//
// Neighbouring invocations load neighbouring samples into `tile`. Each invocation then transforms
// one block in its registers, and the coefficients pass through `tile` again, now by scan position.
#version 450
#include "common.glsl"

VARIANT(kPlaneFields);
ARGUMENTS(TransformArguments);
layout(binding = kListsBinding) writeonly buffer Lists { uint lists[]; };

#include "butterflies.glsl"
#include "gpu/shaders/load_picture.glsl"
#include "lists.glsl"

const int kRowStride = 132;
shared uint tile[kMacroblockSide * kRowStride + 4];

// Both skews spread the invocations over the banks of shared memory.
int SampleIndex(ivec2 at) { return at.y * kRowStride + at.x + (at.x >> 5) + 4 * (at.y >> 3); }
int EntryIndex(int position, int block) {
  return position * kWorkgroupSize + block + (position >> 1);
}

// The frame's rows for a line of the slice: the first, and the last, which repeats.
ivec2 RowsOf(List list) {
  const int picture = list.row >= tables.rows ? 1 : 0;
  const int first_line = kMacroblockSide * (list.row - picture * tables.rows);
  return ivec2(first_line, tables.coded_height - 1) * tables.field_count +
         (arguments.first_parity ^ picture);
}

void LoadSamples(List list, int component) {
  const int width = 4 * list.blocks;
  const int left = (kMacroblockSide * list.column) >> (component != 0 ? tables.chroma_shift : 0);
  const ivec2 rows = RowsOf(list);
  for (int x = Invocation(); x < width; x += kWorkgroupSize) {
    for (int y = 0; y < kMacroblockSide; ++y) {
      const float code =
          LoadSample(component, left + x, min(rows.x + y * arguments.source.field_count, rows.y));
      tile[SampleIndex(ivec2(x, y))] = floatBitsToUint(code - 32768.0);
    }
  }
}

void LoadAlphaEntries(List list) {
  const int width = kMacroblockSide * list.width;
  const ivec2 rows = RowsOf(list);
  for (int x = Invocation(); x < width; x += kWorkgroupSize) {
    for (int y = 0; y < kMacroblockSide; ++y) {
      const int place = y * width + x;
      tile[EntryIndex(place >> findMSB(list.blocks), place & (list.blocks - 1))] =
          LoadAlpha(kMacroblockSide * list.column + x,
                    min(rows.x + y * arguments.source.field_count, rows.y), tables.alpha_depth);
    }
  }
}

void Transform(List list) {
  const int block = min(Invocation(), list.blocks - 1);
  const int first = SampleIndex(8 * BlockCorner(list.component, block));
  float rows[64];
  float line[8];
  UNROLLED_FOR(y, 8) {
    UNROLLED_FOR(x, 8) line[x] = uintBitsToFloat(tile[first + y * kRowStride + x]);
    Forward(line);
    UNROLLED_FOR(u, 8) rows[8 * y + u] = line[u];
  }
  barrier();
  UNROLLED_FOR(u, 8) {
    UNROLLED_FOR(y, 8) line[y] = rows[8 * y + u];
    Forward(line);
    UNROLLED_FOR(v, 8) {
      const float coefficient = line[v] * tables.factors[64 * min(list.component, 1) + 8 * v + u];
      // Adding this leaves a rounded number, in two's complement, in a float's low bits.
      tile[EntryIndex(tables.positions[8 * v + u], Invocation())] =
          floatBitsToUint(clamp(coefficient, -32767.0, 32767.0) + 12582912.0);
    }
  }
}

void main() {
  const List list = ListOf(OwnSlice(), int(gl_WorkGroupID.z));
  UNROLLED_FOR(component, 3) {
    if (component == list.component) LoadSamples(list, component);
  }
  if (list.component == kAlpha) LoadAlphaEntries(list);
  barrier();
  if (list.component != kAlpha) Transform(list);
  barrier();
  for (int block = 0; block < list.blocks; ++block) {
    lists[list.first_word + kWorkgroupSize * block + Invocation()] =
        bitfieldInsert(tile[EntryIndex(2 * Invocation(), block)],
                       tile[EntryIndex(2 * Invocation() + 1, block)], 16, 16);
  }
}
