// Reads the bits of a workgroup's strings. Positions count from the line in which those start.

layout(binding = kFrameBinding) readonly buffer Frame { uint frame[]; };

const uint kLineBytes = 128u;
int first_frame_word;
int last_frame_word;

uint FrameWord(int index) { return frame[min(first_frame_word + index, last_frame_word)]; }

// Fetches the strings into the cache, in as few lines as can be, since each is a request over the
// bus if the frame lies in the host's memory. Returns the position of their first bit.
int FetchStrings(uint offset, int bytes) {
  const int kBatch = 8;  // Loads that are under way together.
  const uint lead = offset % kLineBytes;
  first_frame_word = int((offset - lead) >> 2);
  last_frame_word = int((max(offset + uint(bytes), 1u) - 1u) >> 2);
  uint any_bits = 0u;
  for (int first = 0; first <= last_frame_word - first_frame_word;
       first += kBatch * kWorkgroupSize) {
    UNROLLED_FOR(i, kBatch) {
      const int index = first_frame_word + first + i * kWorkgroupSize + Invocation();
      if (index >= int(offset >> 2) && index <= last_frame_word) any_bits |= frame[index];
    }
  }
  // Nothing reads this, but without it the compiler would drop the loads.
  addends[Invocation()] = int(any_bits);
  return 8 * int(lead);
}

// It holds the word of its position and the next. The one after those is on its way, so no symbol
// waits for memory.
struct Reader {
  int position;
  uint word;
  uint next;
  uint fetched;
};

Reader ReaderAt(int position) {
  const int index = position >> 5;
  return Reader(position, SwapBytes(FrameWord(index)), SwapBytes(FrameWord(index + 1)),
                FrameWord(index + 2));
}

// 32 bits. Past the end of the strings they are anything.
uint Peek(Reader reader) {
  return reader.word << (reader.position & 31) | reader.next >> 1 >> (~reader.position & 31);
}

// Up to 32 bits.
void Skip(inout Reader reader, int count) {
  const int before = reader.position;
  reader.position += count;
  if ((before ^ reader.position) >= 32) {
    reader.word = reader.next;
    reader.next = SwapBytes(reader.fetched);
    reader.fetched = FrameWord((reader.position >> 5) + 2);
  }
}
