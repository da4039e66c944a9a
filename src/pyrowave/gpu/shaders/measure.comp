// One round of rate control: the size of every block at a few rungs, which the workgroups' y
// counts.
#version 450
#include "common.glsl"
#include "search.glsl"
// This builds on those.
#include "quantiser.glsl"

// The first round looks widely around the likely rung. Later ones close in where the logarithm of
// the size, which is nearly linear, meets the budget, or split a gap that is too wide to trust.
// Returns 0 if there is nothing left to try.
int RungToTry(int attempt) {
  const int kFirstSpacing = 8;
  const Bracket bracket = BracketAfter(arguments.round);
  const int low = bracket.fits.rung;
  const int gap = bracket.over.rung - low;
  if (gap <= kRungsPerRound + 1) return attempt + 1 < gap ? low + attempt + 1 : 0;
  if (arguments.round == 0) {
    const int span = kFirstSpacing * (kRungsPerRound - 1);
    const int first = max(min(arguments.likely_rung - span / 2, arguments.last_rung - span), 1);
    return min(first + kFirstSpacing * attempt, arguments.last_rung);
  }
  if (bracket.over.slot == kUnmeasured) return low + (gap - 1) * (attempt + 1) / kRungsPerRound;
  if (gap > kFirstSpacing && arguments.round + 1 < kRounds) {
    return low + gap * (attempt + 1) / (kRungsPerRound + 1);
  }
  const vec2 growth =
      log2(vec2(arguments.budget_words, bracket.over.words) / float(bracket.fits.words));
  const int crossing = low + int(float(gap) * growth.x / max(growth.y, 1e-6));
  return clamp(crossing - 1, low + 1, bracket.over.rung - kRungsPerRound) + attempt;
}

void main() {
  const int slot = arguments.round * kRungsPerRound + int(gl_WorkGroupID.y);
  const int rung = RungToTry(int(gl_WorkGroupID.y));
  if (rung == 0) return;

  Exchange(SizeEntry(ChooseBlock(rung).words));
  if (Invocation() != 0) return;
  uvec4 sizes;
  UNROLLED_FOR(i, 4) sizes[i] = exchanged[32 * i] | exchanged[32 * i + 16] << 16;
  groups[GroupIndex(slot, int(gl_WorkGroupID.x))] = sizes;
  atomicAdd(slot_words[slot], GroupSize(sizes).x);
  if (gl_WorkGroupID.x == 0u) slot_rungs[slot] = rung;
}
