// Moves blocks to the finer rung, in order, up to the first that does not fit, and gives every
// group of blocks its place in the frame. It is one workgroup, and each invocation takes a run of
// groups.
#version 450
#define WORKGROUP_SIZE_IS_VARIANT
#include "common.glsl"
#include "search.glsl"

layout(binding = 7) writeonly buffer Result { ivec2 words_and_blocks; };

const int kInvocations = int(gl_WorkGroupSize.x);

// Words and blocks at the coarse rung, and then at the fine one.
shared ivec4 run_sizes[kMostPlacers];
shared int cut_block;
shared ivec2 growth_at_cut;

uvec4 SizesOf(Measurement measurement, int group) {
  if (measurement.slot != kUnmeasured) return groups[GroupIndex(measurement.slot, group)];
  const ivec4 even = group * kBlocksPerGroup + ivec4(0, 2, 4, 6);
  const ivec4 required = ivec4(arguments.required_blocks);
  return SizeEntry(kEmptyBlockWords) *
         (uvec4(lessThan(even, required)) | uvec4(lessThan(even + 1, required)) << 16);
}

ivec4 BothSizes(Bracket bracket, int group) {
  return ivec4(GroupSize(SizesOf(bracket.fits, group)), GroupSize(SizesOf(bracket.over, group)));
}

struct Cut {
  int block;
  ivec2 growth;  // From moving the blocks before it.
};

// The first block of a run that does not fit, or block_count.
Cut FindCut(Bracket bracket, ivec2 run, ivec2 growth) {
  const int room = arguments.budget_words - bracket.fits.words;
  for (int group = run.x; group < run.y && growth.x <= room; ++group) {
    const ivec4 sizes = BothSizes(bracket, group);
    if (growth.x + sizes.z - sizes.x <= room) {
      growth += sizes.zw - sizes.xy;
      continue;
    }
    const uvec4 coarse = SizesOf(bracket.fits, group);
    const uvec4 fine = SizesOf(bracket.over, group);
    UNROLLED_FOR(i, kBlocksPerGroup) {
      const ivec2 step = WordsAndBlocks(fine[i / 2] >> (16 * (i % 2))) -
                         WordsAndBlocks(coarse[i / 2] >> (16 * (i % 2)));
      if (growth.x + step.x > room) return Cut(group * kBlocksPerGroup + i, growth);
      growth += step;
    }
  }
  return Cut(arguments.block_count, growth);
}

ivec4 SumOfEarlierRuns(ivec4 own) {
  ivec4 sum = own;
  for (int distance = 1; distance < kInvocations; distance *= 2) {
    run_sizes[Invocation()] = sum;
    barrier();
    if (Invocation() >= distance) sum += run_sizes[Invocation() - distance];
    barrier();
  }
  return sum - own;
}

void main() {
  Bracket bracket = BracketAfter(kRounds);
  if (bracket.over.slot == kUnmeasured) bracket.over = bracket.fits;
  const int run_length = DivCeil(GroupCount(), kInvocations);
  const ivec2 run = min(run_length * (Invocation() + ivec2(0, 1)), GroupCount());

  ivec4 own = ivec4(0);
  for (int group = run.x; group < run.y; ++group) own += BothSizes(bracket, group);
  if (Invocation() == 0) {
    cut_block = arguments.block_count;
    growth_at_cut = ivec2(0);
  }
  ivec4 before = SumOfEarlierRuns(own);
  const Cut cut = FindCut(bracket, run, before.zw - before.xy);
  if (cut.block < arguments.block_count) atomicMin(cut_block, cut.block);
  barrier();
  if (cut.block == cut_block && cut.block < arguments.block_count) growth_at_cut = cut.growth;
  groupMemoryBarrier();  // All have read the slots before they are cleared below.
  barrier();

  for (int group = run.x; group < run.y; ++group) {
    const int offset = group * kBlocksPerGroup <= cut_block ? before.z : before.x + growth_at_cut.x;
    groups[GroupIndex(kSlots, group)] = uvec4(offset);
    before += BothSizes(bracket, group);
  }
  if (Invocation() == kInvocations - 1) {
    words_and_blocks = before.xy + growth_at_cut;
    coarse_rung = bracket.fits.rung;
    fine_rung = bracket.over.rung;
    fine_blocks = cut_block;
    UNROLLED_FOR(i, kSampledRungs) sampled_words[i] = 0;
    UNROLLED_FOR(i, kSlots) slot_rungs[i] = slot_words[i] = 0;
  }
}
