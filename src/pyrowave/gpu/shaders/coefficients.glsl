// A transformed picture. Each subblock has its largest magnitude, and its two rows as 16-bit
// fractions of that. The rows have a buffer each, which doubles the picture size that fits the
// smallest limit on buffers. The includer defines COEFFICIENT_ACCESS.
layout(binding = 2) COEFFICIENT_ACCESS buffer Peaks { float peaks[]; };
layout(binding = 3) COEFFICIENT_ACCESS buffer UpperRows { uvec2 upper_rows[]; };
layout(binding = 4) COEFFICIENT_ACCESS buffer LowerRows { uvec2 lower_rows[]; };

// The 32 subblocks that neighbouring invocations of the transform make lie together, and within
// them the four that neighbouring invocations of the quantiser read.
int SubblockIndex(int block, int block8, int subblock) {
  return 128 * block + 32 * (block8 >> 2) + 4 * subblock + (block8 & 3);
}
