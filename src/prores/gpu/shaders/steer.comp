// Rate control, between the rounds of measure.comp. One workgroup, with an invocation for each
// rung, finds the finest measured rung that fits and the next measured one, and picks rungs between
// them to measure next. After the last round the two are neighbours. Then slices move from the one
// to the other in turn, as on the CPU, for as long as the frame fits.
#version 450
#define WORKGROUP_SIZE kMostRungs
#include "common.glsl"

ARGUMENTS(CodingArguments);
layout(binding = kResultBinding) writeonly buffer Result { Choice reported_choice; };

#include "lists.glsl"
#include "search.glsl"
#include "sums.glsl"

// -1 if none fits, and one past the last if no finer one was measured.
shared int fitting_rung;
shared int next_rung;
shared int first_overflow;

void Bracket(int first_total, uint budget) {
  const uint total = arguments.round > 0 ? search.totals[first_total + Invocation()] : 0u;
  if (Invocation() == 0) {
    fitting_rung = -1;
    next_rung = tables.last_rung + 1;
    first_overflow = tables.slice_count;
  }
  barrier();
  if (total != 0u && total <= budget) atomicMax(fitting_rung, Invocation());
  barrier();
  if (total != 0u && Invocation() > fitting_rung) atomicMin(next_rung, Invocation());
  barrier();
}

// The sample is a little off, so the first full round also takes the rung beyond the nearer end.
int RungNearSample(int slot) {
  const int coarser = clamp(fitting_rung, 0, tables.last_rung - 1);
  const uint middle =
      (search.totals[kMostRungs + coarser] + search.totals[kMostRungs + coarser + 1]) / 2u;
  const int first = coarser - (arguments.sample_budget < middle ? 1 : 0);
  return clamp(first, 0, tables.last_rung + 1 - kNarrowRungs) + slot;
}

// -1 if there is nothing for this slot to measure.
int RungToMeasure(int slot) {
  if (arguments.round == kSampleRounds) return RungNearSample(slot);
  const int gap = next_rung - fitting_rung;
  int rung = fitting_rung + 1 + slot;
  if (arguments.round > kSampleRounds && arguments.round < kSampleRounds + kNarrowRounds) {
    if (fitting_rung < 0) rung = next_rung - 1 - slot;
  } else if (gap > kWideRungs + 1) {
    rung = fitting_rung + (slot + 1) * gap / (kWideRungs + 1);
  }
  return rung > fitting_rung && rung < next_rung ? rung : -1;
}

int GrowthOf(int slice) {
  uint growth = 0u;
  UNROLLED_FOR(component, 3) {
    growth += string_sizes[SizeIndex(next_rung, slice, component)] -
              string_sizes[SizeIndex(fitting_rung, slice, component)];
  }
  return int(growth);
}

// Each invocation takes a run of the slices.
void FindFirstOverflow() {
  const int each = DivCeil(tables.slice_count, kMostRungs);
  const int first = Invocation() * each;
  const int end = min(first + each, tables.slice_count);
  int growth = 0;
  for (int slice = first; slice < end; ++slice) growth += GrowthOf(slice);
  int spare = int(arguments.budget - search.totals[fitting_rung]) - SumOverWorkgroup(growth).before;
  if (spare >= 0 && growth > spare) {
    int slice = first;
    for (spare -= GrowthOf(slice); spare >= 0; spare -= GrowthOf(slice)) ++slice;
    atomicMin(first_overflow, slice);
  }
  barrier();
}

void Choose() {
  const bool can_mix = fitting_rung >= 0 && next_rung <= tables.last_rung;
  if (can_mix) FindFirstOverflow();
  if (Invocation() != 0) return;
  const int coarser = max(fitting_rung, 0);
  const Choice choice = Choice(coarser, can_mix ? next_rung : coarser, first_overflow);
  search.choice = choice;
  search.used_words = 0u;
  reported_choice = choice;
}

void main() {
  if (arguments.round == 0) {
    search.totals[Invocation()] = 0u;
    search.totals[kMostRungs + Invocation()] = 0u;
  }
  const bool follows_sample = arguments.round <= kSampleRounds;
  Bracket(follows_sample ? kMostRungs : 0,
          follows_sample ? arguments.sample_budget : arguments.budget);
  if (arguments.round == kRounds) {
    Choose();
  } else if (Invocation() < kWideRungs) {
    search.next_rungs[Invocation()] = RungToMeasure(Invocation());
  }
}
