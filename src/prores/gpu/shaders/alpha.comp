// Decodes a slice's alpha, from the frame's bits to the picture's samples.
//
// Alpha is a string of differences, each with the length of the run that it starts, in raster order
// across the slice. The workgroup reads it in pieces, and puts each difference at the first place
// of its run in `values`. A running sum over those then gives every sample, however long the runs
// are.
//
// WebGPU's variants: 0.
#version 450
#include "common.glsl"
#include "slice.glsl"
#include "sums.glsl"
// These build on those.
#include "bits.glsl"
#include "pieces.glsl"

const int kPlacesEach = kListLength / kWorkgroupSize;
shared int values[kListLength + kWorkgroupSize];

int string_end;
// Of the samples that the string must give.
ivec2 coded_size;
int reduction_shift;
int places_read;  // Up to the end of this invocation's piece.

// The skew puts each invocation's places in a bank of their own.
int ValueIndex(int place) { return place + int(uint(place) / uint(kPlacesEach)); }

// Some encoders leave out the last run, which then reads as 1.
uint PeekInside(Reader reader) {
  const int left = max(string_end - reader.position, 0);
  return Peek(reader) & (left >= 32 ? ~0u : ~(~0u >> left));
}

Symbol ReadSymbol(inout Cursor cursor) {
  const uint window = PeekInside(cursor.reader);
  const bool is_short = int(window) >= 0;
  const int depth = arguments.coded_alpha_depth;
  const int bits = is_short ? ShortAlphaBits(depth) + 2 : depth + 1;
  const int code = int(window >> (32 - bits));
  const int short_difference = (code & 1) != 0 ? ~(code >> 1) : (code >> 1) + 1;

  Skip(cursor.reader, bits);
  const uint rest = PeekInside(cursor.reader);
  const int run_bits = int(rest) < 0 ? 1 : rest >> 27 != 0u ? 5 : 16;
  Skip(cursor.reader, run_bits);
  // A long difference wraps round, so its leading 1 does no harm.
  return Symbol(run_bits == 1 ? 1 : 1 + int(rest >> (32 - run_bits)),
                is_short ? short_difference : code);
}

int Skim(inout Cursor cursor, int end) { return ReadSymbol(cursor).span; }

// A run may go on into lines below the picture.
void KeepSymbols(Cursor cursor, int end, int place) {
  while (cursor.reader.position < end) {
    const Symbol symbol = ReadSymbol(cursor);
    if (place < kListLength) values[ValueIndex(place)] = symbol.value;
    place += symbol.span;
  }
  places_read = place;
}

// Changes the depth by dropping or repeating bits.
int CodeOf(int value) {
  const uint wide =
      arguments.coded_alpha_depth == 8 ? uint(value & 0xFF) * 257u : uint(value & 0xFFFF);
  return int(wide >> (16 - arguments.alpha_depth));
}

void SumDifferences() {
  const int first = ValueIndex(Invocation() * kPlacesEach);
  int own_sum = 0;
  UNROLLED_FOR(i, kPlacesEach) own_sum += values[first + i];
  // The value before the first is the highest.
  int value = SumOverWorkgroup(own_sum).before - 1;
  UNROLLED_FOR(i, kPlacesEach) {
    value += values[first + i];
    values[first + i] = CodeOf(value);
  }
}

// A smaller picture takes the means of squares, in which the last line repeats. Each mean goes to
// its square's corner.
void AverageSquares() {
  const int side = 1 << reduction_shift;
  const int across = coded_size.x >> reduction_shift;
  const int squares = side > 1 ? across * DivCeil(coded_size.y, side) : 0;
  for (int square = Invocation(); square < squares; square += kWorkgroupSize) {
    const ivec2 corner = side * ivec2(square % across, square / across);
    int sum = side * side / 2;
    for (int i = 0; i < side * side; ++i) {
      const int y = min(corner.y + (i >> reduction_shift), coded_size.y - 1);
      sum += values[ValueIndex(y * coded_size.x + corner.x + (i & (side - 1)))];
    }
    values[ValueIndex(corner.y * coded_size.x + corner.x)] = sum >> (2 * reduction_shift);
  }
}

uint SampleAt(int component, ivec2 at) {
  return uint(
      values[ValueIndex(((at.y * coded_size.x + at.x) << reduction_shift) & (kListLength - 1))]);
}

void main() {
  const Slice slice = SliceAt(ivec2(gl_WorkGroupID.xy));
  coded_size = ivec2(kMacroblockSide * slice.width,
                     min(arguments.coded_height - kMacroblockSide * slice.row, kMacroblockSide));
  const bool is_coded = arguments.coded_alpha_depth != 0;
  const int bytes = is_coded ? slice.sizes[kAlpha] : 0;
  const int start = FetchStrings(StringOffset(slice, kAlpha), bytes);
  string_end = start + 8 * bytes;
  UNROLLED_FOR(i, kPlacesEach + 1) values[i * kWorkgroupSize + Invocation()] = 0;
  barrier();
  ReadString(start, ivec2(0), string_end, kWorkgroupSize);
  if (Invocation() == kWorkgroupSize - 1) {
    const bool is_short = is_coded && places_read < coded_size.x * coded_size.y;
    faults[4 * slice.number + kAlpha] = is_short ? kAlphaFault : kNoFault;
  }
  barrier();
  SumDifferences();
  barrier();
  reduction_shift = findMSB(kMacroblockSide) - findMSB(arguments.macroblock_side);
  AverageSquares();
  barrier();
  StoreSlice(slice, kAlpha);
  StoreEdges(slice, kAlpha);
}
