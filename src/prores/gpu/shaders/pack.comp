// Writes one string at the rung that rate control chose, straight to the host's memory.
//
// Each invocation takes a run of the symbols. A sum over their lengths tells it where its bits go
// in `window`, which the workgroup then stores in whole words. Strings take their room in the
// result as they come, and the host puts them in order while it copies them to the caller.
#version 450
#define WORKGROUP_SIZE kPositions
#include "common.glsl"

ARGUMENTS(CodingArguments);
layout(binding = kResultBinding) writeonly buffer Result { uvec2 result[]; };

#include "lists.glsl"
#include "search.glsl"
#include "sums.glsl"
// This builds on those.
#include "symbols.glsl"

// Longer strings are rare, and are written a part at a time.
const int kWindowWords = 384;
shared uint window[kWindowWords];
shared uint first_result_word;

int WholeLines(int words) { return (words + kLineWords - 1) & -kLineWords; }

void SetWord(int index, uint bits) {
  if (uint(index) < uint(kWindowWords)) window[index] = bits;
}

// `position` counts from the window's start, and may lie outside it. `pending` has this
// invocation's bits of the word at that position. Only one invocation ends each word, so it needs
// no atomic.
void Put(Codeword codeword, inout int position, inout uint pending) {
  const int end = (position & 31) + codeword.bits;
  const uint last_bits = codeword.number << 1 << (~end & 31);
  if (end >= 32) SetWord(position >> 5, pending | codeword.number >> (end & 31));
  pending = end >= 32 ? last_bits : pending | last_bits;
  position += codeword.bits;
}

void WriteWindow(List list, ivec2 own_symbols, int position, uint first_word, int words) {
  if (Invocation() == 0) window[words - 1] = 0u;
  barrier();
  uint pending = 0u;
  for (int index = own_symbols.x; index < own_symbols.y; ++index) {
    const Codewords codewords = CodewordsOf(list, index);
    Put(codewords.first, position, pending);
    Put(codewords.second, position, pending);
  }
  barrier();
  if (pending != 0u && uint(position >> 5) < uint(kWindowWords))
    atomicOr(window[position >> 5], pending);
  barrier();
  for (int i = 2 * Invocation(); i < WholeLines(words); i += 2 * kPositions) {
    const uint word = first_word + uint(i);
    if (word < arguments.result_words)
      result[word >> 1] = uvec2(SwapBytes(window[i]), SwapBytes(window[i + 1]));
  }
  barrier();
}

void TakeRoom(int slice, int component, int bits) {
  const uint first = arguments.first_string_word +
                     atomicAdd(search.used_words, uint(WholeLines((bits + 31) >> 5)));
  result[kResultHeaderWords / kRecordWords + 4 * slice + component] = uvec2(first, (bits + 7) >> 3);
  first_result_word = first;
}

void main() {
  const int slice = OwnSlice();
  const List list = ListOf(slice, int(gl_WorkGroupID.z));
  const int rung =
      slice < search.choice.cut ? search.choice.finer_rung : search.choice.coarser_rung;
  LoadList(list);
  const int count = list.component == kAlpha ? GatherRuns(list) : GatherLevels(list, rung);

  // An odd number keeps the invocations in different banks of shared memory.
  const int each = DivCeil(count, kPositions) | 1;
  const ivec2 own_symbols = min(each * (Invocation() + ivec2(0, 1)), count);
  int own_bits = 0;
  for (int index = own_symbols.x; index < own_symbols.y; ++index) {
    const Codewords codewords = CodewordsOf(list, index);
    own_bits += codewords.first.bits + codewords.second.bits;
  }
  const Sums bits = SumOverWorkgroup(own_bits);
  if (Invocation() == 0) TakeRoom(slice, list.component, bits.total);
  barrier();
  const int words = (bits.total + 31) >> 5;
  for (int done = 0; done < words; done += kWindowWords) {
    WriteWindow(list, own_symbols, bits.before - 32 * done, first_result_word + uint(done),
                min(words - done, kWindowWords));
  }
}
