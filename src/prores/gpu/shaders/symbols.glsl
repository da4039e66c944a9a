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

void LoadCodebooks() {
  if (Invocation() < kContexts) codebooks[Invocation()] = tables.codebooks[Invocation()];
}

uint WordOf(List list, int block, int invocation) {
  return lists[list.first_word + kWorkgroupSize * block + invocation];
}

ivec2 CoefficientsOf(List list, int block) {
  const int word = int(WordOf(list, block, Invocation()));
  return ivec2(word << 16, word) >> 16;
}

// From how many symbols this invocation has at each of its positions, finds where those go. Returns
// the workgroup's count.
int MakeRoom(ivec2 counts, out ivec2 next) {
  Offer(counts.x + counts.y);
  next = kLead + SumOfOffers(0, Invocation()) + ivec2(0, counts.x);
  return SumOfOffers(0, kWorkgroupSize);
}

void PutSymbol(List list, int own_position, int block, int value, inout int next) {
  symbols[next++] = uint((2 * Invocation() + own_position) * list.blocks + block | value << 16);
}

// One sum and one product leave a driver no freedom, so measuring and packing round alike.
int LevelOf(int coefficient, QuantiserRule rule) {
  const int magnitude = min(max(int((float(abs(coefficient)) + rule.rounding) * rule.inverse_step),
                                min(rule.threshold, 1)),
                            rule.max_level);
  return coefficient < 0 ? -magnitude : magnitude;
}

int GatherLevels(List list, int rung) {
  const int first_rule = 128 * rung + 64 * min(list.component, 1) + 2 * Invocation();
  const QuantiserRule rules[2] =
      QuantiserRule[](tables.rules[first_rule], tables.rules[first_rule + 1]);
  const ivec2 thresholds = ivec2(rules[0].threshold, rules[1].threshold);
  ivec2 counts = ivec2(0);
  for (int block = 0; block < list.blocks; ++block)
    counts += ivec2(greaterThanEqual(abs(CoefficientsOf(list, block)), thresholds));
  ivec2 next;
  const int count = MakeRoom(counts, next);
  for (int block = 0; block < list.blocks; ++block) {
    const ivec2 coefficients = CoefficientsOf(list, block);
    UNROLLED_FOR(i, 2) {
      if (abs(coefficients[i]) >= thresholds[i])
        PutSymbol(list, i, block, LevelOf(coefficients[i], rules[i]), next[i]);
    }
  }
  barrier();
  return count;
}

// The samples of the visible lines.
int AlphaCount(List list) {
  const int row = list.row >= tables.rows ? list.row - tables.rows : list.row;
  return kMacroblockSide * list.width *
         min(tables.coded_height - kMacroblockSide * row, kMacroblockSide);
}

// A bit for each block, at each of this invocation's positions.
uvec2 RunStarts(List list) {
  const int last = list.blocks - 1;
  uvec2 before = uvec2(Invocation() > 0 ? WordOf(list, last, max(Invocation() - 1, 0)) >> 16 : ~0u,
                       WordOf(list, last, Invocation()) & 0xFFFFu);
  uvec2 starts = uvec2(0u);
  for (int block = 0; block < list.blocks; ++block) {
    const uvec2 values = uvec2(WordOf(list, block, Invocation())) >> uvec2(0, 16) & 0xFFFFu;
    starts |= uvec2(notEqual(values, before)) << block;
    before = values;
  }
  // A line has four positions.
  return 2 * Invocation() * list.blocks < AlphaCount(list) ? starts : uvec2(0u);
}

// After the last run comes a symbol that only marks its end.
int GatherRuns(List list) {
  const uvec2 starts = RunStarts(list);
  ivec2 next;
  const int count = MakeRoom(bitCount(starts), next);
  for (int block = 0; block < list.blocks; ++block) {
    const uint word = WordOf(list, block, Invocation());
    UNROLLED_FOR(i, 2) {
      if (BitField(starts[i], block, 1) != 0u)
        PutSymbol(list, i, block, int(word >> (16 * i)), next[i]);
    }
  }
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
  if (zeros <= max_rice_zeros)
    return Codeword(uint(value - ((zeros - 1) << rice_order)), zeros + 1 + rice_order);
  return Codeword(uint(golomb), 2 * findMSB(golomb) + 2 + max_rice_zeros - golomb_order);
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
