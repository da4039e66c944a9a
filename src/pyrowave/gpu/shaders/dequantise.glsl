// Decodes one subblock straight from the frame.

layout(binding = kIndexBinding) readonly buffer Index { uvec4 entries[]; };

struct SubblockBits {
  uint tables;
  int plane_count;
  uint first_plane_bit;
  uint first_slice;
  uint signs;
};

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

SubblockBits FindSubblock(SubblockPlace place) {
  const uvec4 words = entries[16 * place.block + place.block8];
  const Block8Entry entry = Block8Entry(words.x, words.y, words.z, words.w);
  const int count = PlaneCount(entry.tables, place.subblock);
  const uint first_bit =
      entry.first_plane_bit +
      8u * uint(PlanesBefore(entry.tables, BasePlanes(entry.tables), place.subblock));
  return SubblockBits(
      entry.tables, count, first_bit, PlaneSlice(first_bit, SliceLength(count)),
      FrameBits(entry.first_sign_bit + SignsBefore(entry.sign_counts, place.subblock)));
}

uint NibbleOf(uint slice, int value) {
  return (slice >> value & kEachByte) * kNibbleSpreader >> 24;
}

Subblock Dequantise(SubblockBits bits, float gain) {
  if (bits.plane_count == 0) return Subblock(vec4(0), vec4(0));
  uint magnitudes[8];
  UNROLLED_FOR(v, 8) magnitudes[v] = NibbleOf(bits.first_slice, v);
  for (int plane = SliceLength(bits.plane_count); plane < bits.plane_count; plane += 4) {
    const uint slice = FrameBits(bits.first_plane_bit + 8u * uint(plane));
    UNROLLED_FOR(v, 8) magnitudes[v] = magnitudes[v] << 4 | NibbleOf(slice, v);
  }

  const float step = StepOf(bits.tables) * gain;
  uint signs = bits.signs;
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
