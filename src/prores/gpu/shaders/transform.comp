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

// By frequency: where its coefficients go in `tile`, and then what scales them.
shared int frequencies[128];

// Both skews spread the invocations over the banks of shared memory.
int SampleIndex(ivec2 at) { return at.y * kRowStride + at.x + (at.x >> 5) + 4 * (at.y >> 3); }
int EntryIndex(int position, int block) { return position * (kWorkgroupSize + 1) + block; }

// The frame's rows for a line of the slice: the first, and the last, which repeats.
ivec2 RowsOf(List list) {
  const int picture = list.row >= tables.rows ? 1 : 0;
  const int first_line = kMacroblockSide * (list.row - picture * tables.rows);
  return ivec2(first_line, tables.coded_height - 1) * tables.field_count +
         (arguments.first_parity ^ picture);
}

// Loads that are under way together. Filters have several for each sample.
const int kLoadBatch = kKeepsSites ? 16 : 2;

void LoadSamples(List list, int component) {
  const int width = 4 * list.blocks;
  const int left = (kMacroblockSide * list.column) >> (component != 0 ? tables.chroma_shift : 0);
  const ivec2 rows = RowsOf(list);
  for (int first = 0; first < kMacroblockSide; first += kLoadBatch) {
    for (int x = Invocation(); x < width; x += kWorkgroupSize) {
      UNROLLED_FOR(i, kLoadBatch) {
        const int row = min(rows.x + (first + i) * arguments.source.field_count, rows.y);
        tile[SampleIndex(ivec2(x, first + i))] =
            floatBitsToUint(LoadSample(component, left + x, row) - 32768.0);
      }
    }
  }
}

// With a constant component, a kernel picks its view once for all loads.
void LoadColor(List list) {
#ifdef WITH_VIEWS
  if (kKeepsSites) {
    if (list.component == 0) LoadSamples(list, 0);
    if (list.component == 1) LoadSamples(list, 1);
    if (list.component == 2) LoadSamples(list, 2);
    return;
  }
#endif
  LoadSamples(list, list.component);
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

void PrepareTransform(int component) {
  UNROLLED_FOR(i, 64 / kWorkgroupSize) {
    const int frequency = i * kWorkgroupSize + Invocation();
    frequencies[2 * frequency] = EntryIndex(tables.positions[frequency], 0);
    frequencies[2 * frequency + 1] =
        floatBitsToInt(tables.factors[64 * min(component, 1) + frequency]);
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
      const float coefficient = line[v] * intBitsToFloat(frequencies[2 * (8 * v + u) + 1]);
      // Adding this leaves a rounded number, in two's complement, in a float's low bits.
      tile[frequencies[2 * (8 * v + u)] + Invocation()] =
          floatBitsToUint(clamp(coefficient, -32767.0, 32767.0) + 12582912.0);
    }
  }
}

void main() {
  const List list = ListOf(OwnSlice(), int(gl_WorkGroupID.z));
  PrepareTransform(list.component);
  if (list.component != kAlpha) LoadColor(list);
  if (list.component == kAlpha) LoadAlphaEntries(list);
  barrier();
  if (list.component != kAlpha) Transform(list);
  barrier();
  for (int pair = 0; 2 * pair < list.blocks; ++pair) {
    UNROLLED_FOR(i, kPositions / kWorkgroupSize) {
      const int position = i * kWorkgroupSize + Invocation();
      const int first = EntryIndex(position, 2 * pair);
      lists[list.first_word + kPositions * pair + position] =
          bitfieldInsert(tile[first], tile[first + 1], 16, 16);
    }
  }
}
