// What the decoding kernels know of a slice, and how they store its samples.
//
// A kernel cannot read the caller's images, so each slice also leaves its outermost samples in
// `edges`, from which conceal.comp fills spoiled neighbours. There a slice has kEdgeWords for each
// of its macroblocks: a word for each row, with the left and the right sample, and then a word for
// each column, with the top and the bottom one.

ARGUMENTS(DecodeArguments);
layout(binding = kTablesBinding) readonly buffer Tables {
  DecodeTables tables;
  SliceEntry entries[];
};
layout(binding = kEdgesBinding) buffer Edges { uint edges[]; };
// One for each of a slice's strings.
layout(binding = kFaultsBinding) buffer Faults { int faults[]; };

const int kRowsTogether = 2;
// A batch is stored several times as fast, but takes long to compile.
#ifdef STORES_ARE_RARE
const int kStoreBatch = 1;
#else
const int kStoreBatch = kMacroblockSide / kRowsTogether;
#endif

#include "gpu/shaders/store_planes.glsl"

struct Slice {
  int number;
  int row;  // These three count macroblocks.
  int column;
  int width;
  int scale;
  uint offset;
  ivec4 sizes;
};

Slice SliceAt(ivec2 place) {
  const int number = arguments.first_slice + place.y * arguments.slices_per_row + place.x;
  const uint shape = entries[number].shape;
  const uvec2 sizes = uvec2(entries[number].sizes[0], entries[number].sizes[1]);
  return Slice(number, place.y, int(shape >> kSliceColumnBit),
               int(BitField(shape, kSliceWidthBit, kSliceColumnBit - kSliceWidthBit)),
               int(BitField(shape, 0, kSliceWidthBit)), entries[number].offset,
               ivec4(sizes.xxyy >> uvec4(0, 16, 0, 16) & 0xFFFFu));
}

uint StringOffset(Slice slice, int component) {
  const ivec3 before = slice.sizes.xyz * ivec3(lessThan(ivec3(0, 1, 2), ivec3(component)));
  return slice.offset + uint(before.x + before.y + before.z);
}

// The samples of a slice as they come out, with those past the picture's edges.
ivec2 SizeOf(Slice slice, int component) {
  return ivec2(arguments.macroblock_side * slice.width >> PlaneShift(component),
               arguments.macroblock_side);
}

int FirstEdgeWord(Slice slice, int component) {
  const int plane_row = (arguments.first_row + slice.row) * arguments.component_count + component;
  return (plane_row * arguments.columns + slice.column) * kEdgeWords;
}

// The includer defines it. `at` counts from the slice's corner, and may lie up to 16 rows below
// that.
uint SampleAt(int component, ivec2 at);

// The invocations cover kRowsTogether rows at a time, since images keep those close in memory.
void StoreSlice(Slice slice, int component) {
  const int kAcross = kWorkgroupSize / kRowsTogether;
  const ivec2 size = SizeOf(slice, component);
  const int left = (arguments.macroblock_side * slice.column) >> PlaneShift(component);
  const int width = min(size.x, PlaneWidth(component) - left);
  const int step = arguments.field_count;
  const int top = size.y * slice.row * step + arguments.parity;
  const int end_row = min(top + size.y * step, arguments.planes.height);
  for (int y = Invocation() / kAcross; y < size.y; y += kRowsTogether * kStoreBatch) {
    for (int unit = Invocation() % kAcross; kSamplesPerStore * unit < width; unit += kAcross) {
      const int x = kSamplesPerStore * unit;
      uint codes[kStoreBatch];
      UNROLLED_FOR(i, kStoreBatch) {
        const int row = y + i * kRowsTogether;
        codes[i] = SampleAt(component, ivec2(x, row));
        if (kSamplesPerStore == 2) codes[i] |= SampleAt(component, ivec2(x | 1, row)) << 16;
      }
      StoreColumn(component, ivec2(left + x, top + y * step), kRowsTogether * step, end_row, codes);
    }
  }
}

void StoreEdges(Slice slice, int component) {
  const ivec2 last = SizeOf(slice, component) - 1;
  const int first = FirstEdgeWord(slice, component);
  const int y = Invocation();
  if (y <= last.y)
    edges[first + y] = SampleAt(component, ivec2(0, y)) | SampleAt(component, ivec2(last.x, y))
                                                              << 16;
  for (int x = Invocation(); x <= last.x; x += kWorkgroupSize) {
    edges[first + kMacroblockSide + x] =
        SampleAt(component, ivec2(x, 0)) | SampleAt(component, ivec2(x, last.y)) << 16;
  }
}
