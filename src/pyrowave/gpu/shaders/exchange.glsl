// Lets the invocations of a workgroup see one value of each other's.

shared uint exchanged[kWorkgroupSize];

void Exchange(uint value) {
  barrier();
  exchanged[Invocation()] = value;
  barrier();
}

int Block8() { return Invocation() & 15; }
int BlockInGroup() { return Invocation() >> 4; }

// What an 8x8 block of this invocation's 32x32 block gave.
uint ExchangedBy(int block8) { return exchanged[16 * BlockInGroup() + block8]; }

struct Sums {
  uint before;
  uint total;
};

Sums SumOverBlock(uint value) {
  Exchange(value);
  Sums sums = Sums(0u, 0u);
  UNROLLED_FOR(i, 16) {
    if (i == Block8()) sums.before = sums.total;
    sums.total += ExchangedBy(i);
  }
  return sums;
}
