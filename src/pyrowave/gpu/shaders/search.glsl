// The search for the two rungs around the budget.

ARGUMENTS(CodingArguments);

// Each frame leaves the three arrays as zeros for the next.
layout(binding = 6) buffer Search {
  int sampled_words[kSampledRungs];
  int slot_rungs[kSlots];  // 0 for a slot that was not needed.
  int slot_words[kSlots];
  int coarse_rung;
  int fine_rung;
  int fine_blocks;  // The blocks before this one take the fine rung.
  // For each slot and group of blocks, their sizes; then each group's offset in the frame.
  uvec4 groups[];
};

int GroupCount() { return DivCeil(arguments.block_count, kBlocksPerGroup); }
int GroupIndex(int slot, int group) { return slot * GroupCount() + group; }

// A block's size takes 16 bits, and those of a group add up to its words and its blocks.
uint SizeEntry(int words) { return words != 0 ? uint(words) | 0x1000u : 0u; }
ivec2 WordsAndBlocks(uint entry) { return ivec2(BitField(entry, 0, 12), BitField(entry, 12, 4)); }

ivec2 GroupSize(uvec4 sizes) {
  const uint halves = sizes.x + sizes.y + sizes.z + sizes.w;
  return WordsAndBlocks(halves + (halves >> 16));
}

const int kUnmeasured = -1;

struct Measurement {
  int rung;
  int words;
  int slot;
};

// Without measuring, rung 0 fits and the rung after the last does not.
struct Bracket {
  Measurement fits;
  Measurement over;
};

Bracket BracketAfter(int rounds) {
  Bracket bracket =
      Bracket(Measurement(0, kEmptyBlockWords * arguments.required_blocks, kUnmeasured),
              Measurement(arguments.last_rung + 1, 0, kUnmeasured));
  UNROLLED_FOR(slot, kSlots) {
    if (slot >= rounds * kRungsPerRound) break;
    const Measurement tried = Measurement(slot_rungs[slot], slot_words[slot], slot);
    if (tried.rung <= bracket.fits.rung || tried.rung >= bracket.over.rung) continue;
    if (tried.words <= arguments.budget_words) {
      bracket.fits = tried;
    } else {
      bracket.over = tried;
    }
  }
  return bracket;
}
