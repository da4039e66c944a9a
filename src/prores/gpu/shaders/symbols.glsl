// Turns a list into symbols, and symbols into codewords.
//
// A workgroup first gathers the entries that are sent, in order, into `symbols`: all DC values and
// the AC levels that are not 0, or the first sample of each run of alpha. A codebook depends only
// on the symbols just before, so from there any invocation can code any symbol.

layout(binding = kListsBinding) readonly buffer Lists { uint lists[]; };

// Each has its place in the list in its low half, and its value in its high half. The first two
// only give the earliest symbols something to look back at.
const int kLead = 2;
shared uint symbols[kLead + kListLength + 1];
shared int codebooks[kContexts];

// This invocation's entries.
const int kMostPairs = kListLength / kPositions / 2;
uint pairs[kMostPairs];

void LoadList(List list) {
  if (Invocation() < kContexts) codebooks[Invocation()] = tables.codebooks[Invocation()];
  UNROLLED_FOR(i, kMostPairs)
    pairs[i] = lists[list.first_word + kPositions * min(i, (list.blocks >> 1) - 1) + Invocation()];
}

int EntryOf(int block) { return int(pairs[block >> 1] << (16 - 16 * (block & 1))) >> 16; }

// Runs `statement` for each block of the list, and perhaps for a few more.
#define FOR_BLOCKS(list, statement)                                                         \
  UNROLLED_FOR(block, kMostPairs) {                                                         \
    statement;                                                                              \
  }                                                                                         \
  if ((list).blocks > kMostPairs) {                                                         \
    [[unroll]] for (int block = kMostPairs; block < 2 * kMostPairs; ++block) { statement; } \
  }

// `sent` has a bit for each block. Puts those entries in `symbols`, each as `value` gives it, and
// sets `count` to the workgroup's.
#define GATHER(list, sent, value, count)                               \
  {                                                                    \
    sent &= ~0u >> (32 - (list).blocks);                               \
    const Sums sums = SumOverWorkgroup(bitCount(sent));                \
    int next = kLead + sums.before;                                    \
    const int first_place = Invocation() * (list).blocks;              \
    FOR_BLOCKS(list, if ((sent & 1u << block) != 0u) symbols[next++] = \
                         uint(first_place + block | (value) << 16))    \
    count = sums.total;                                                \
  }

// One sum and one product leave a driver no freedom, so measuring and packing round alike.
int LevelOf(int coefficient, QuantiserRule rule) {
  const int magnitude = min(max(int((float(abs(coefficient)) + rule.rounding) * rule.inverse_step),
                                min(rule.threshold, 1)),
                            rule.max_level);
  return coefficient < 0 ? -magnitude : magnitude;
}

int GatherLevels(List list, int rung) {
  const QuantiserRule rule =
      tables.rules[kPositions * (2 * rung + min(list.component, 1)) + Invocation()];
  uint sent = 0u;
  FOR_BLOCKS(list, if (abs(EntryOf(block)) >= rule.threshold) sent |= 1u << block)
  int count;
  GATHER(list, sent, LevelOf(EntryOf(block), rule), count)
  barrier();
  return count;
}

// The samples of the visible lines.
int AlphaCount(List list) {
  const int row = list.row >= tables.rows ? list.row - tables.rows : list.row;
  return kMacroblockSide * list.width *
         min(tables.coded_height - kMacroblockSide * row, kMacroblockSide);
}

// After the last run comes a symbol that only marks its end.
int GatherRuns(List list) {
  const int last_word = list.first_word + kPositions * ((list.blocks >> 1) - 1);
  int before = Invocation() > 0 ? int(lists[last_word + max(Invocation() - 1, 0)]) >> 16 : 1 << 16;
  uint sent = 0u;
  FOR_BLOCKS(list, if (EntryOf(block) != before) sent |= 1u << block; before = EntryOf(block))
  // A line has four positions.
  if (Invocation() * list.blocks >= AlphaCount(list)) sent = 0u;
  int count;
  GATHER(list, sent, EntryOf(block), count)
  if (Invocation() == 0) symbols[kLead + count] = uint(AlphaCount(list));
  barrier();
  return count;
}

struct Codeword {
  uint number;
  int bits;
};

// A symbol is one or two codewords.
struct Codewords {
  Codeword first;
  Codeword second;
};

Codeword Encode(int value, int context) {
  const int book = codebooks[context];
  const int max_rice_zeros = book & 0xFF;
  const int rice_order = book >> 8 & 0xFF;
  const int golomb_order = book >> 16;
  const int zeros = value >> rice_order;
  const int golomb = value - ((max_rice_zeros + 1) << rice_order) + (1 << golomb_order);
  const bool is_rice = zeros <= max_rice_zeros;
  const int rice_bits = zeros + 1 + rice_order;
  const int golomb_bits = 2 * findMSB(uint(golomb)) + 2 + max_rice_zeros - golomb_order;
  const int rice = value - ((zeros - 1) << rice_order);
  return Codeword(uint(is_rice ? rice : golomb), is_rice ? rice_bits : golomb_bits);
}

// Of a symbol, and of the two before it.
ivec3 Recent(int index) {
  return ivec3(symbols[kLead + index], symbols[kLead + index - 1], symbols[kLead + index - 2]);
}

Codeword DcCodeword(int index) {
  const ivec3 values = Recent(index) >> 16;
  const int before = index >= 2 ? values.y - values.z : kLastDcContext;
  const int difference = index == 0 ? values.x : values.x - values.y;
  const int turned = before < 0 ? -difference : difference;
  return Encode(turned << 1 ^ turned >> 31,
                kDcContexts + (index == 0 ? kFirstDcContext : min(abs(before), kLastDcContext)));
}

Codewords AcCodewords(int index, bool is_first) {
  const ivec3 recent = Recent(index);
  const ivec2 runs = (recent.xy - recent.yz - 1) & 0xFFFF;
  const ivec2 magnitudes = abs(recent.xy >> 16) - 1;
  const int run_context = is_first ? kFirstRunContext : min(runs.y, kRunContextCount - 1);
  const int level_context =
      is_first ? kFirstLevelContext : min(magnitudes.y, kLevelContextCount - 1);
  const Codeword level = Encode(magnitudes.x, kLevelContexts + level_context);
  return Codewords(Encode(runs.x, kRunContexts + run_context),
                   Codeword(level.number << 1 | uint(recent.x) >> 31, level.bits + 1));
}

// A short difference must not wrap round, and the value before the first counts as -1.
Codewords AlphaCodewords(int index) {
  const uvec3 recent = uvec3(Recent(index + 1));
  const int depth = tables.alpha_depth;
  const int difference = int(recent.y >> 16) - (index > 0 ? int(recent.z >> 16) : -1);
  const uint less_one = uint(abs(difference) - 1);
  const uint more = (recent.x - recent.y - 1u) & 0xFFFFu;
  return Codewords(less_one >> ShortAlphaBits(depth) == 0u
                       ? Codeword(less_one << 1 | uint(difference) >> 31, ShortAlphaBits(depth) + 2)
                       : Codeword(1u << depth | (uint(difference) & MaxCode(depth)), depth + 1),
                   more == 0u ? Codeword(1u, 1) : Codeword(more, more < 16u ? 5 : 16));
}

Codewords CodewordsOf(List list, int index) {
  if (list.component == kAlpha) return AlphaCodewords(index);
  if (index < list.blocks) return Codewords(DcCodeword(index), Codeword(0u, 0));
  return AcCodewords(index, index == list.blocks);
}
