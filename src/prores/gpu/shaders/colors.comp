// Decodes a slice's colour, from the frame's bits to the picture's samples.
//
// A workgroup takes up to 32 blocks: one string, or both chroma strings of 4:2:2, with half of its
// invocations for each. One invocation reads the DC values, and all read the rest in pieces. The
// levels go to `halves`, two to a word and in the stream's order. Then each invocation transforms
// one block in its registers. The samples pass through `halves` again, now in rows, so that
// neighbouring invocations store neighbouring ones. No coefficient ever reaches the GPU's memory.
//
// WebGPU's variants: kFullBlocks.
// WebGPU takes it unoptimised, since the translator to WGSL refuses what the optimiser makes of it.
#version 450
#include "common.glsl"

VARIANT(kFullBlocks);

#include "butterflies.glsl"
#include "slice.glsl"
#include "sums.glsl"
// These build on those.
#include "bits.glsl"
#include "pieces.glsl"

const int kSide = kVariant;
const int kRowWords = 66;
shared uint halves[kMacroblockSide * kRowWords + 2];
// The codewords' table, and later the transform's. Less shared memory lets more workgroups run.
shared int table[kDcContexts * kCodewordColumns];
// By string.
shared int ac_starts[2];
shared int ac_stops[2];
shared int string_faults[2];

// This invocation's string.
int string;
int blocks;
int string_end;

bool IsPaired() { return gl_WorkGroupID.z != 0u && arguments.planes.chroma_shift != 0; }

struct Codeword {
  int value;
  int bits;
};

int EntryIndex(uint window, int context) {
  return context * kCodewordColumns + 1 + findMSB(int(window >> 16));
}

Codeword CodewordOf(uint window, int entry) {
  return Codeword(int(window >> (-entry & 31)) + (entry >> 8), entry & 31);
}

Codeword AcCodeword(uint window, int context) {
  return CodewordOf(window, table[EntryIndex(window, context)]);
}

ivec2 ContextsAfter(Codeword run, Codeword level) {
  return min(ivec2(run.value, level.value), ivec2(kRunContextCount, kLevelContextCount) - 1);
}

Symbol ReadSymbol(inout Cursor cursor) {
  uint window = Peek(cursor.reader);
  const Codeword run = AcCodeword(window, kRunContexts + cursor.contexts.x);
  window <<= run.bits;
  Codeword level = AcCodeword(window, kLevelContexts + cursor.contexts.y);
  int bits = run.bits + level.bits + 1;
  [[dont_flatten]] if (bits > 32) {
    Skip(cursor.reader, run.bits);
    window = Peek(cursor.reader);
    level = AcCodeword(window, kLevelContexts + cursor.contexts.y);
    bits = level.bits + 1;
  }
  Skip(cursor.reader, bits);
  cursor.contexts = ContextsAfter(run, level);
  return Symbol(run.value + 1, int(window << level.bits) < 0 ? ~level.value : level.value + 1);
}

// Most pairs of symbols fit in 32 bits, and then share the work of moving the reader.
int Skim(inout Cursor cursor, int end) {
  const uint window = Peek(cursor.reader);
  ivec2 contexts = cursor.contexts;
  int bits = 0;
  int taken_bits = 0;
  int places = 0;
  UNROLLED_FOR(i, 2) {
    const bool starts_inside = i == 0 || cursor.reader.position + bits < end;
    const Codeword run = AcCodeword(window << (bits & 31), kRunContexts + contexts.x);
    const Codeword level =
        AcCodeword(window << ((bits + run.bits) & 31), kLevelContexts + contexts.y);
    bits += run.bits + level.bits + 1;
    contexts = ContextsAfter(run, level);
    const bool is_taken = starts_inside && bits <= 32;
    taken_bits = is_taken ? bits : taken_bits;
    places += is_taken ? run.value + 1 : 0;
    cursor.contexts = is_taken ? contexts : cursor.contexts;
  }
  [[dont_flatten]] if (taken_bits == 0) {
    places = ReadSymbol(cursor).span;
  } else {
    Skip(cursor.reader, taken_bits);
  }
  return places;
}

// Both scans start with the lowest 2x2 frequencies, and go on to the lowest 4x4. As on the CPU, a
// smaller picture takes no notice of what follows those.
void KeepSymbols(Cursor cursor, int end, int place) {
  const int first_word = string * (kListLength / 4);
  const int limit = kSide * kSide * blocks;
  const bool has_symbols = cursor.reader.position < end;
  int last = blocks + place - 1;
  // An invocation builds its words by itself, but for the one with the last level before its piece.
  const int inherited_word = last >> 1;
  uint inherited_levels = 0u;
  uint levels = 0u;
  int largest = 0;
  while (cursor.reader.position < end && (kSide == 8 || last < limit)) {
    const Symbol symbol = ReadSymbol(cursor);
    const int word = (last + symbol.span) >> 1;
    if (word != last >> 1) levels = 0u;
    last += symbol.span;
    levels |= (last & 1) != 0 ? uint(symbol.value) << 16 : uint(symbol.value) & 0xFFFFu;
    largest = max(largest, max(symbol.span, abs(symbol.value)));
    if (word == inherited_word) inherited_levels = levels;
    if (word != inherited_word && uint(last) < uint(limit)) halves[first_word + word] = levels;
  }
  barrier();
  if (inherited_levels != 0u && 2 * inherited_word < limit)
    atomicOr(halves[first_word + inherited_word], inherited_levels);
  const bool was_needed = has_symbols && blocks + place <= limit;
  const bool is_valid = largest < kInvalidValue && cursor.reader.position <= string_end &&
                        (kSide < 8 || last < limit);
  if (was_needed && !is_valid) atomicMax(string_faults[string], kCoefficientFault);
}

// Returns the position after them, which is past the string's end if they are not valid.
int ReadDcValues(int start) {
  Reader reader = ReaderAt(start);
  int context = kFirstDcContext;
  int value = 0;
  int turn = 0;  // All ones after a negative difference.
  int any_bits = 0;
  for (int block = 0; block < blocks; block += 2) {
    ivec2 pair;
    UNROLLED_FOR(i, 2) {
      const uint window = Peek(reader);
      const Codeword folded =
          CodewordOf(window, tables.codewords[EntryIndex(window, kDcContexts + context)]);
      Skip(reader, folded.bits);
      any_bits |= folded.value;
      const int difference = ((folded.value >> 1 ^ -(folded.value & 1)) ^ turn) - turn;
      value += difference;
      pair[i] = value;
      turn = block + i > 0 ? difference >> 31 : 0;
      context = block + i > 0 ? min((folded.value + 1) >> 1, kLastDcContext) : kLastDcContext;
    }
    halves[string * (kListLength / 4) + (block >> 1)] =
        uint(bitfieldInsert(pair.x, pair.y, 16, 16));
  }
  return any_bits < kInvalidValue ? reader.position : string_end + 1;
}

// A string ends where only zeros are left.
int AfterLastOne(int start) {
  int index = (string_end - 1) >> 5;
  uint word = string_end > start ? SwapBytes(FrameWord(index)) & ~0u << (-string_end & 31) : 0u;
  while (word == 0u && 32 * index > start) word = SwapBytes(FrameWord(--index));
  return word != 0u ? 32 * index + 32 - findLSB(int(word)) : start;
}

void StartString(int start, int component) {
  // Grey pictures may leave their chroma empty.
  const bool is_grey = start == string_end && component != 0;
  const int after_dc = is_grey ? start : ReadDcValues(start);
  ac_starts[string] = after_dc;
  ac_stops[string] = AfterLastOne(start);
  string_faults[string] = after_dc > string_end ? kCoefficientFault : kNoFault;
}

// By frequency: where its levels start in `halves`, and then what scales them.
void PrepareTransform(int scale) {
  UNROLLED_FOR(i, 64 / kWorkgroupSize) {
    const int frequency = i * kWorkgroupSize + Invocation();
    const float factor = tables.factors[(gl_WorkGroupID.z != 0u ? 64 : 0) + frequency];
    table[2 * frequency] = tables.positions[frequency] * (blocks >> 1);
    table[2 * frequency + 1] = floatBitsToInt(factor * float(scale));
  }
}

void InverseTransform(int block, out float samples[64]) {
  const int first_word = string * (kListLength / 4) + (block >> 1);
  float line[8];
  UNROLLED_FOR(u, kSide) {
    UNROLLED_FOR(v, kSide) {
      const uint word = halves[first_word + table[2 * (8 * v + u)]];
      const int level = int(word << (16 - 16 * (block & 1))) >> 16;
      line[v] = float(level) * intBitsToFloat(table[2 * (8 * v + u) + 1]);
    }
    Inverse(line, kSide);
    UNROLLED_FOR(y, kSide) samples[8 * y + u] = line[y];
    // This keeps the compiler from loading all columns at once, which would double the registers.
    barrier();
  }
  UNROLLED_FOR(y, kSide) {
    UNROLLED_FOR(u, kSide) line[u] = samples[8 * y + u];
    Inverse(line, kSide);
    UNROLLED_FOR(x, kSide) samples[8 * y + x] = line[x];
  }
}

// The skew spreads the blocks over the banks of shared memory. Cr lies to the right of Cb.
int RowWordIndex(int component, ivec2 at) {
  const int word = (at.x >> 1) + (IsPaired() && component == 2 ? 32 : 0);
  return at.y * kRowWords + word + (word >> 5) + 2 * (at.y >> 3);
}

uint SampleAt(int component, ivec2 at) {
  return BitField(halves[RowWordIndex(component, at)], 16 * (at.x & 1), 16);
}

void KeepSamples(int block, int component, float samples[64]) {
  // Adding this leaves a rounded code in a float's low bits.
  const float kRounder = 8388608.0;
  const float middle = kRounder + float(1 << (arguments.planes.depth - 1));
  const float lowest = kRounder + float(arguments.reserved_codes);
  const float highest =
      kRounder + float(int(MaxCode(arguments.planes.depth)) - arguments.reserved_codes);
  const int first = RowWordIndex(component, kSide * BlockCorner(component, block));
  UNROLLED_FOR(y, kSide) {
    UNROLLED_FOR(i, kSide / 2) {
      const vec2 pair = vec2(samples[8 * y + 2 * i], samples[8 * y + 2 * i + 1]);
      const uvec2 codes = floatBitsToUint(clamp(pair + middle, lowest, highest));
      halves[first + y * kRowWords + i] = bitfieldInsert(codes.x, codes.y, 16, 16);
    }
  }
}

void PrepareSharedMemory() {
  const int kEntries = kDcContexts * kCodewordColumns;
  UNROLLED_FOR(i, kListLength / 2 / kWorkgroupSize) halves[i * kWorkgroupSize + Invocation()] = 0u;
  UNROLLED_FOR(i, (kEntries + kWorkgroupSize - 1) / kWorkgroupSize) {
    const int index = i * kWorkgroupSize + Invocation();
    if (index < kEntries) table[index] = tables.codewords[index];
  }
}

void ReadLevels(Slice slice, int component, int piece, int piece_count) {
  PrepareSharedMemory();
  const int first = int(gl_WorkGroupID.z);
  const int bytes = slice.sizes[first] + (IsPaired() ? slice.sizes[2] : 0);
  const int start =
      FetchStrings(StringOffset(slice, first), bytes) + 8 * string * slice.sizes[first];
  string_end = start + 8 * slice.sizes[component];
  barrier();
  if (piece == 0) StartString(start, component);
  barrier();
  ReadString(ac_starts[string], ivec2(kFirstRunContext, kFirstLevelContext), ac_stops[string],
             piece_count);
  barrier();
}

void main() {
  const Slice slice = SliceAt(ivec2(gl_WorkGroupID.xy));
  const int piece_count = IsPaired() ? kWorkgroupSize / 2 : kWorkgroupSize;
  string = Invocation() >= piece_count ? 1 : 0;
  blocks = (IsPaired() ? 2 : 4) * slice.width;
  const int component = int(gl_WorkGroupID.z) + string;
  const int block = Invocation() - string * piece_count;
  ReadLevels(slice, component, block, piece_count);
  if (block == 0) faults[4 * slice.number + component] = string_faults[string];
  PrepareTransform(slice.scale);
  barrier();

  float samples[64];
  InverseTransform(min(block, blocks - 1), samples);
  barrier();
  if (block < blocks) KeepSamples(block, component, samples);
  barrier();
  for (int c = int(gl_WorkGroupID.z); c <= (IsPaired() ? 2 : int(gl_WorkGroupID.z)); ++c) {
    StoreSlice(slice, c);
    StoreEdges(slice, c);
  }
}
