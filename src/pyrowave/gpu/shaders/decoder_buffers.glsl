// The byte offset of each block or kAbsent, then the frame, then padding.
layout(binding = kFrameBinding) readonly buffer Frame { uint frame[]; };

const uint kAbsent = 0xFFFFFFFFu;

// Where an 8x8 block's data is, so that its subblocks can be decoded apart.
struct Block8Entry {
  uint first_plane_bit;
  uint first_sign_bit;
  uint tables;       // The control word, the scale byte and the block's quant_code; 0 if absent.
  uint sign_counts;  // A nibble for each subblock.
};

// The 32 bits from any bit of `frame`.
uint FrameBits(uint first) {
  const uint skipped = first & 31u;
  return frame[first >> 5] >> skipped | frame[(first >> 5) + 1u] << 1 << (31u - skipped);
}

// The last `length` bytes of the result are the planes from `first_bit`.
uint PlaneSlice(uint first_bit, int length) { return FrameBits(first_bit) << (32 - 8 * length); }

int BasePlanes(uint tables) { return int(BitField(tables, 16, 4)); }

int PlaneCount(uint tables, int subblock) {
  return BasePlanes(tables) + int(BitField(tables, 2 * subblock, 2));
}
