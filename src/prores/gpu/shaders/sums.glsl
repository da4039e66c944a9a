// Sums over the invocations of a workgroup, by way of groups of them.

const int kGroupSize = WORKGROUP_SIZE > 32 ? 8 : 4;
const int kGroups = WORKGROUP_SIZE / kGroupSize;

shared int addends[WORKGROUP_SIZE];
shared int group_sums[kGroups];

struct Sums {
  int before;  // Of the earlier invocations.
  int total;
};

// Each run of `count` invocations, which is half of them or all, has sums of its own.
Sums SumOverRuns(int value, int count) {
  const int group = Invocation() / kGroupSize;
  addends[Invocation()] = value;
  barrier();
  Sums sums = Sums(0, 0);
  UNROLLED_FOR(i, kGroupSize) {
    if (i == Invocation() % kGroupSize) sums.before = sums.total;
    sums.total += addends[kGroupSize * group + i];
  }
  if (Invocation() % kGroupSize == 0) group_sums[group] = sums.total;
  barrier();
  sums.total = 0;
  UNROLLED_FOR(i, kGroups) {
    const bool is_in_run = (kGroupSize * i < count) == (Invocation() < count);
    const int sum = group_sums[i] * int(is_in_run);
    sums.before += i < group ? sum : 0;
    sums.total += sum;
  }
  return sums;
}

Sums SumOverWorkgroup(int value) { return SumOverRuns(value, WORKGROUP_SIZE); }
