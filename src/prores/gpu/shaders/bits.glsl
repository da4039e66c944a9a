// The bits of a workgroup's strings. They are fetched once, in whole lines, so the frame may as
// well lie in the host's memory. Positions count from the first word that was fetched.

layout(binding = kFrameBinding) readonly buffer Frame { uint frame[]; };

// Longer strings are rare, and read the rest from the frame.
const int kHeldWords = 1024;
shared uint held_words[kHeldWords];
int first_frame_word;

uint FrameWord(int index) {
  return SwapBytes(frame[min(first_frame_word + index, arguments.last_frame_word)]);
}

// Returns the position of the first bit. A barrier must follow.
int FetchBits(uint offset, int bytes) {
  const int kBatch = 8;  // Loads that are under way together.
  const int lead = int(offset & 31u);
  first_frame_word = int((offset - uint(lead)) >> 2);
  const int count = min((lead + bytes + 3) >> 2, kHeldWords);
  for (int first = Invocation(); first < count; first += kBatch * kWorkgroupSize) {
    uint words[kBatch];
    UNROLLED_FOR(i, kBatch) {
      const int index = first + i * kWorkgroupSize;
      words[i] = index < count ? FrameWord(index) : 0u;
    }
    UNROLLED_FOR(i, kBatch) held_words[first + i * kWorkgroupSize] = words[i];
  }
  return 8 * lead;
}

// The 32 bits from a position. Past the end of the strings they are anything.
uint BitsAt(int position) {
  const int index = position >> 5;
  uvec2 words;
  [[dont_flatten]] if (index < kHeldWords - 1) {
    words = uvec2(held_words[index], held_words[index + 1]);
  } else {
    words = uvec2(FrameWord(index), FrameWord(index + 1));
  }
  return words.x << (position & 31) | words.y >> 1 >> (~position & 31);
}
