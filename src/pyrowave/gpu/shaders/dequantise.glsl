// Decodes one subblock straight from the frame.

layout(binding = 1) readonly buffer Index { uvec4 entries[]; };

Block8Entry EntryAt(SubblockPlace place) {
  const uvec4 words = entries[16 * place.block + place.block8];
  return Block8Entry(words.x, words.y, words.z, words.w);
}

float StepOf(uint tables) {
  const uint quant_code = tables >> 24;
  const float block_scale =
      uintBitsToFloat((131u - (quant_code >> 3)) << 23 | (quant_code & 7u) << 20);
  return block_scale * ScaleFactor(int(BitField(tables, 20, 4)));
}

uint SignsBefore(uint sign_counts, int subblock) {
  const uint earlier = BitField(sign_counts, 0, 4 * subblock);
  return ((earlier & 0x0F0F0F0Fu) + (earlier >> 4 & 0x0F0F0F0Fu)) * kEachByte >> 24;
}

Subblock Dequantise(Block8Entry entry, int subblock, float gain) {
  int left = PlaneCount(entry.tables, subblock);
  if (left == 0) return Subblock(vec4(0), vec4(0));

  uint signs = FrameBits(entry.first_sign_bit + SignsBefore(entry.sign_counts, subblock));
  uint next_bit = entry.first_plane_bit +
                  8u * uint(PlanesBefore(entry.tables, BasePlanes(entry.tables), subblock));
  uint magnitudes[8] = uint[](0u, 0u, 0u, 0u, 0u, 0u, 0u, 0u);
  while (left > 0) {
    const int length = SliceLength(left);
    const uint slice = PlaneSlice(next_bit, length);
    UNROLLED_FOR(v, 8) {
      magnitudes[v] = magnitudes[v] << 4 | (slice >> v & kEachByte) * kNibbleSpreader >> 24;
    }
    next_bit += 8u * uint(length);
    left -= length;
  }

  const float step = StepOf(entry.tables) * gain;
  float values[8];
  UNROLLED_FOR(v, 8) {
    const float magnitude = float(magnitudes[v]);
    const float value = (magnitude + min(magnitude, 0.5)) * step;
    values[v] = uintBitsToFloat(floatBitsToUint(value) | signs << 31);
    signs >>= min(magnitudes[v], 1u);
  }
  return Subblock(vec4(values[0], values[2], values[4], values[6]),
                  vec4(values[1], values[3], values[5], values[7]));
}
