// Sums over the invocations of a workgroup.

shared int addends[WORKGROUP_SIZE];

void Offer(int value) {
  barrier();
  addends[Invocation()] = value;
  barrier();
}

// Of what the invocations from `first` up to, and without, `end` last offered.
int SumOfOffers(int first, int end) {
  int sum = 0;
  UNROLLED_FOR(i, WORKGROUP_SIZE) sum += i >= first && i < end ? addends[i] : 0;
  return sum;
}
