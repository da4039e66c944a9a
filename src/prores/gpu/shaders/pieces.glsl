// Reads one string of variable-length symbols with many invocations.
//
// The string is cut into equal pieces. Only the first piece is known to start on a symbol, but the
// others start as if they did. A wrong reading soon lands on the start of a true symbol by chance,
// and since a codebook depends only on the symbol before, it then stays right. So most pieces end
// in the right state although they began in a wrong one. In each later round, a piece is read again
// if the one before it ended elsewhere than it started. That usually settles in a few rounds, and
// at worst one more piece is right after each.

struct Cursor {
  Reader reader;
  ivec2 contexts;  // Each under 16.
};

struct Symbol {
  int span;  // The places that it takes in the list.
  int value;
};

// The includer defines these. Skim passes over one or more of the symbols that start before `end`,
// and returns the places that they take. KeepSymbols reads all that do, from `place` on.
int Skim(inout Cursor cursor, int end);
void KeepSymbols(Cursor cursor, int end, int place);

// No symbol is longer than 64 bits, so the list is full before this many have been read.
const int kMostStringBits = 64 * kListLength;
// Shorter pieces would mostly end before they fall into step.
const int kLeastPieceBits = 32;

shared int piece_ends[kWorkgroupSize];
shared int last_unsettled_round;

// A cursor in one word.
int StateOf(int position, ivec2 contexts) { return position << 8 | contexts.x << 4 | contexts.y; }
Cursor CursorAt(int state) { return Cursor(ReaderAt(state >> 8), ivec2(state >> 4, state) & 15); }

// WebGPU allows no barrier after a test of shared memory, so there idle rounds run on.
bool HaveAllSettled(int round) {
#ifdef WEBGPU_VARIANT
  return false;
#else
  return last_unsettled_round != round;
#endif
}

// Finds where the piece that ends at `end` starts. Returns the places that it takes.
int SettlePiece(inout int start, int end, bool follows_another) {
  int places = 0;
  bool is_unsettled = true;
  for (int round = 0; round < kWorkgroupSize; ++round) {
    if (is_unsettled) {
      Cursor cursor = CursorAt(start);
      places = 0;
      while (cursor.reader.position < end) places += Skim(cursor, end);
      piece_ends[Invocation()] = StateOf(cursor.reader.position, cursor.contexts);
    }
    barrier();
    is_unsettled = follows_another && piece_ends[max(Invocation() - 1, 0)] != start;
    if (is_unsettled) {
      start = piece_ends[Invocation() - 1];
      last_unsettled_round = round;
    }
    barrier();
    if (HaveAllSettled(round)) break;
  }
  return places;
}

// Reads the symbols that start from the position `first` up to, and without, `stop`. Each run of
// piece_count invocations has a string of its own.
void ReadString(int first, ivec2 contexts, int stop, int piece_count) {
  const int piece = Invocation() & (piece_count - 1);
  const int bits = clamp(stop - first, 0, kMostStringBits);
  const int piece_bits = max((bits + piece_count - 1) >> findMSB(piece_count), kLeastPieceBits);
  const int skipped = min(piece * piece_bits, bits);
  const int end = first + min(skipped + piece_bits, bits);
  int start = StateOf(first + skipped, contexts);
  if (Invocation() == 0) last_unsettled_round = -1;
  const int places = SettlePiece(start, end, piece > 0 && skipped < bits);

  KeepSymbols(CursorAt(start), end, SumOverRuns(min(places, 2 * kListLength), piece_count).before);
}
