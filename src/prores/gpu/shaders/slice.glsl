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

// The includer defines it. `at` counts from the slice's corner.
uint SampleAt(int component, ivec2 at);

void StoreSlice(Slice slice, int component) {
  const ivec2 corner = arguments.macroblock_side * ivec2(slice.column, slice.row);
  const int left = corner.x >> PlaneShift(component);
  const int top = corner.y * arguments.field_count + arguments.parity;
  const ivec2 inside = ivec2(
      PlaneWidth(component) - left,
      (arguments.planes.height - top + arguments.field_count - 1) >> (arguments.field_count - 1));
  const ivec2 size = min(SizeOf(slice, component), inside);
  for (int i = Invocation(); kSamplesPerStore * i < size.x; i += kWorkgroupSize) {
    const int x = kSamplesPerStore * i;
    for (int y = 0; y < size.y; ++y) {
      uint codes = SampleAt(component, ivec2(x, y));
      if (kSamplesPerStore == 2) codes |= SampleAt(component, ivec2(x | 1, y)) << 16;
      StoreSamples(component, ivec2(left + x, top + y * arguments.field_count), codes);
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
