// Decodes a slice's colour, from the frame's bits to the picture's samples.
//
// A workgroup takes up to 32 blocks: one string, or both chroma strings of 4:2:2, with half of its
// invocations for each. One invocation reads the DC values, and all read the rest in pieces. The
// levels go to `halves`, two to a word and in the stream's order. Then each invocation transforms
// one block in its registers. The samples pass through `halves` again, now in rows, so that
// neighbouring invocations store neighbouring ones. No coefficient ever reaches the GPU's memory.
//
// WebGPU's variants: kFullBlocks.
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
shared int codewords[kContexts * kCodewordColumns];
// By string: where its AC symbols start, and the position after its last bit that is 1.
shared ivec2 ac_bounds[2];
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

Codeword CodewordOf(uint window, int context) {
  const int entry = codewords[context * kCodewordColumns + 1 + findMSB(int(window >> 16))];
  const int bits = entry & 31;
  return Codeword(int(window >> (32 - bits)) + (entry >> 8), bits);
}

Symbol ReadSymbol(inout Cursor cursor) {
  uint window = BitsAt(cursor.position);
  const Codeword run = CodewordOf(window, kRunContexts + cursor.contexts.x);
  cursor.position += run.bits;
  window <<= run.bits;
  Codeword level = CodewordOf(window, kLevelContexts + cursor.contexts.y);
  [[dont_flatten]] if (run.bits + level.bits >= 32) {
    window = BitsAt(cursor.position);
    level = CodewordOf(window, kLevelContexts + cursor.contexts.y);
  }
  cursor.position += level.bits + 1;
  cursor.contexts =
      min(ivec2(run.value, level.value), ivec2(kRunContextCount, kLevelContextCount) - 1);
  return Symbol(run.value + 1, int(window << level.bits) < 0 ? ~level.value : level.value + 1);
}

void KeepLevel(int place, int level) {
  const int index = string * (kListLength / 2) + place;
  atomicOr(halves[index >> 1], (uint(level) & 0xFFFFu) << (16 * (index & 1)));
}

// Both scans start with the lowest 2x2 frequencies, and go on to the lowest 4x4. As on the CPU, a
// smaller picture takes no notice of what follows those.
void KeepSymbol(Symbol symbol, int place, int after) {
  const int limit = kSide * kSide * blocks;
  const int first = blocks + place;
  const int last = first + symbol.span - 1;
  const bool is_valid = max(symbol.span, abs(symbol.value)) < kInvalidValue && after <= string_end;
  if (is_valid && last < limit) {
    KeepLevel(last, symbol.value);
  } else if (kSide == 8 || (!is_valid && first <= limit)) {
    string_faults[string] = kCoefficientFault;
  }
}

// Returns the position after them, which is past the string's end if they are not valid.
int ReadDcValues(int position) {
  int context = kFirstDcContext;
  int value = 0;
  bool is_turned = false;
  for (int block = 0; block < blocks && position <= string_end; ++block) {
    const Codeword folded = CodewordOf(BitsAt(position), kDcContexts + context);
    position = folded.value < kInvalidValue ? position + folded.bits : string_end + 1;
    const int magnitude = (folded.value + 1) >> 1;
    const bool is_negative = is_turned != ((folded.value & 1) != 0);
    value += is_negative ? -magnitude : magnitude;
    is_turned = block > 0 && is_negative && magnitude != 0;
    context = block > 0 ? min(magnitude, kLastDcContext) : kLastDcContext;
    KeepLevel(block, value);
  }
  return position;
}

// A string ends where only zeros are left.
int AfterLastOne(int start) {
  int end = string_end;
  while (end > start && BitsAt(end - 8) >> 24 == 0u) end -= 8;
  return end > start ? end - findLSB(int(BitsAt(end - 8) >> 24)) : end;
}

void StartString(int start, int component) {
  // Grey pictures may leave their chroma empty.
  const bool is_grey = start == string_end && component != 0;
  const int after_dc = is_grey ? start : ReadDcValues(start);
  ac_bounds[string] = ivec2(after_dc, AfterLastOne(start));
  string_faults[string] = after_dc > string_end ? kCoefficientFault : kNoFault;
}

void InverseTransform(int block, int component, float scale, out float samples[64]) {
  const int first_word = (string * (kListLength / 2) + block) >> 1;
  float line[8];
  UNROLLED_FOR(u, kSide) {
    UNROLLED_FOR(v, kSide) {
      const uint word = halves[first_word + tables.positions[8 * v + u] * (blocks >> 1)];
      const int level = int(word << (16 - 16 * (block & 1))) >> 16;
      line[v] = float(level) * (tables.factors[64 * min(component, 1) + 8 * v + u] * scale);
    }
    Inverse(line, kSide);
    UNROLLED_FOR(y, kSide) samples[8 * y + u] = line[y];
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
  UNROLLED_FOR(i, kListLength / 2 / kWorkgroupSize) halves[i * kWorkgroupSize + Invocation()] = 0u;
  UNROLLED_FOR(i, (kContexts * kCodewordColumns + kWorkgroupSize - 1) / kWorkgroupSize) {
    const int index = i * kWorkgroupSize + Invocation();
    if (index < kContexts * kCodewordColumns) codewords[index] = tables.codewords[index];
  }
}

void ReadLevels(Slice slice, int component, int piece_count) {
  const int first_component = int(gl_WorkGroupID.z);
  const int first_size = slice.sizes[first_component];
  const int start = FetchBits(StringOffset(slice, first_component),
                              first_size + (IsPaired() ? slice.sizes[2] : 0)) +
                    8 * string * first_size;
  string_end = start + 8 * slice.sizes[component];
  PrepareSharedMemory();
  barrier();
  if (Invocation() == string * piece_count) StartString(start, component);
  barrier();
  ReadString(Cursor(ac_bounds[string].x, ivec2(kFirstRunContext, kFirstLevelContext)),
             ac_bounds[string].y, piece_count);
  barrier();
}

void main() {
  const Slice slice = SliceAt(ivec2(gl_WorkGroupID.xy));
  const int piece_count = IsPaired() ? kWorkgroupSize / 2 : kWorkgroupSize;
  string = Invocation() >= piece_count ? 1 : 0;
  blocks = (IsPaired() ? 2 : 4) * slice.width;
  const int component = int(gl_WorkGroupID.z) + string;
  ReadLevels(slice, component, piece_count);

  const int block = Invocation() - string * piece_count;
  if (block == 0) faults[4 * slice.number + component] = string_faults[string];
  float samples[64];
  InverseTransform(min(block, blocks - 1), component, float(slice.scale), samples);
  barrier();
  if (block < blocks) KeepSamples(block, component, samples);
  barrier();
  UNROLLED_FOR(c, 3) {
    if (c == int(gl_WorkGroupID.z) || (c == 2 && IsPaired())) {
      StoreSlice(slice, c);
      StoreEdges(slice, c);
    }
  }
}
