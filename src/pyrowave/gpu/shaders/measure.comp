// One round of rate control: the size of every block at a few rungs, which the workgroups' y
// counts.
#version 450
#include "common.glsl"
#include "search.glsl"
// This builds on those.
#include "quantiser.glsl"

const int kSampleSpacing = 4;

int SampledRung(int index) {
  const int span = kSampleSpacing * (kSampledRungs - 1);
  const int first = max(min(arguments.likely_rung - span / 2, arguments.last_rung - span), 1);
  return first + kSampleSpacing * index;
}

// The share of the way from one size to another at which the budget lies. The logarithm of the size
// is nearly linear in the rung.
float Crossing(float smaller, float larger) {
  const vec2 growth = log2(vec2(arguments.budget_words, max(larger, 1.0)) / max(smaller, 1.0));
  return growth.x / max(growth.y, 1e-6);
}

float EstimatedRung() {
  int index = 0;
  UNROLLED_FOR(i, kSampledRungs - 1) {
    if (float(sampled_words[i]) * float(arguments.sample_stride) <= float(arguments.budget_words))
      index = i;
  }
  const vec2 words =
      vec2(sampled_words[index], sampled_words[index + 1]) * float(arguments.sample_stride);
  return float(SampledRung(index)) +
         float(kSampleSpacing) * clamp(Crossing(words.x, words.y), -16.0, 16.0);
}

// The first round looks around the estimate. After a miss, the next goes on in growing steps, and
// the last closes in. Returns 0 if there is nothing left to try.
int RungToTry(int attempt) {
  const Bracket bracket = BracketAfter(arguments.round);
  const int low = bracket.fits.rung;
  const int high = bracket.over.rung;
  if (high - low <= kRungsPerRound + 1) return low + attempt + 1 < high ? low + attempt + 1 : 0;

  const bool is_last = arguments.round + 1 == kRounds;
  const int stride = attempt == 0 ? 1 : attempt == 1 ? 4 : 16;
  float centre;
  if (arguments.round == 0) {
    centre = EstimatedRung();
  } else if (bracket.over.slot == kUnmeasured) {
    return is_last ? low + (high - 1 - low) * (attempt + 1) / kRungsPerRound
                   : min(low + stride, high - 1);
  } else if (bracket.fits.slot == kUnmeasured && !is_last) {
    return max(high - stride, 1);
  } else {
    centre = float(low) +
             float(high - low) * Crossing(float(bracket.fits.words), float(bracket.over.words));
  }
  return clamp(int(centre + 0.5) - kRungsPerRound / 2, low + 1, high - kRungsPerRound) + attempt;
}

void main() {
  const bool samples = arguments.round == kSampleRound;
  const int attempt = int(gl_WorkGroupID.y);
  const int rung = samples ? min(SampledRung(attempt), arguments.last_rung) : RungToTry(attempt);
  if (rung == 0) return;

  const int stride = samples ? arguments.sample_stride : 1;
  const int slot = arguments.round * kRungsPerRound + attempt;
  for (int group = int(gl_WorkGroupID.x); group * kBlocksPerGroup * stride < arguments.block_count;
       group += int(gl_NumWorkGroups.x)) {
    const int index = (group * kBlocksPerGroup + BlockInGroup()) * stride + stride / 2;
    const int words = ChooseBlock(min(index, arguments.block_count - 1), rung).words;
    Exchange(SizeEntry(index < arguments.block_count ? words : 0));
    if (Invocation() == 0) {
      uvec4 sizes;
      UNROLLED_FOR(i, 4) sizes[i] = exchanged[32 * i] | exchanged[32 * i + 16] << 16;
      if (samples) {
        atomicAdd(sampled_words[attempt], GroupSize(sizes).x);
      } else {
        groups[GroupIndex(slot, group)] = sizes;
        atomicAdd(slot_words[slot], GroupSize(sizes).x);
        if (group == 0) slot_rungs[slot] = rung;
      }
    }
  }
}
