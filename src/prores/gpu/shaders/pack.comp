// Writes one string at the rung that rate control chose, straight to the host's memory.
//
// Each invocation takes a run of the symbols. A sum over their lengths tells it where its bits go
// in `window`, which the workgroup then stores in whole words. Strings take their room in the
// result as they come, and the host puts them in order while it copies them to the caller.
#version 450
#include "common.glsl"

ARGUMENTS(CodingArguments);
layout(binding = kResultBinding) writeonly buffer Result { uint result[]; };

#include "lists.glsl"
#include "search.glsl"
#include "sums.glsl"
// This builds on those.
#include "symbols.glsl"

// Longer strings are rare, and are written a part at a time.
const int kWindowWords = 768;
shared uint window[kWindowWords];
shared uint first_result_word;

void OrWord(int index, uint bits) {
  if (bits != 0u && uint(index) < uint(kWindowWords)) atomicOr(window[index], bits);
}

// `position` counts from the window's start, and may lie outside it.
void Put(Codeword codeword, inout int position) {
  position += codeword.bits;
  const int last_word = (position - 1) >> 5;
  const int shift = -position & 31;
  OrWord(last_word, codeword.number << shift);
  OrWord(last_word - 1, codeword.number >> 1 >> (31 - shift));
}

void WriteWindow(List list, ivec2 own_symbols, int position, uint first_word, int words) {
  for (int i = Invocation(); i < words; i += kWorkgroupSize) window[i] = 0u;
  barrier();
  for (int index = own_symbols.x; index < own_symbols.y; ++index) {
    const Codewords codewords = CodewordsOf(list, index);
    Put(codewords.first, position);
    Put(codewords.second, position);
  }
  barrier();
  for (int i = Invocation(); i < words; i += kWorkgroupSize) {
    if (first_word + uint(i) < arguments.result_words)
      result[first_word + uint(i)] = SwapBytes(window[i]);
  }
}

void TakeRoom(int slice, int component, int bits) {
  const uint first =
      arguments.first_string_word + atomicAdd(search.used_words, uint(bits + 31) >> 5);
  const int record = kResultHeaderWords + kRecordWords * (4 * slice + component);
  result[record] = first;
  result[record + 1] = uint(bits + 7) >> 3;
  first_result_word = first;
}

void main() {
  const int slice = OwnSlice();
  const List list = ListOf(slice, int(gl_WorkGroupID.z));
  const int rung =
      slice < search.choice.cut ? search.choice.finer_rung : search.choice.coarser_rung;
  LoadCodebooks();
  const int count = list.component == kAlpha ? GatherRuns(list) : GatherLevels(list, rung);

  // An odd number keeps the invocations in different banks of shared memory.
  const int each = DivCeil(count, kWorkgroupSize) | 1;
  const ivec2 own_symbols = min(each * (Invocation() + ivec2(0, 1)), count);
  int own_bits = 0;
  for (int index = own_symbols.x; index < own_symbols.y; ++index) {
    const Codewords codewords = CodewordsOf(list, index);
    own_bits += codewords.first.bits + codewords.second.bits;
  }
  Offer(own_bits);
  const int position = SumOfOffers(0, Invocation());
  const int bits = SumOfOffers(0, kWorkgroupSize);
  if (Invocation() == 0) TakeRoom(slice, list.component, bits);
  barrier();
  const int words = (bits + 31) >> 5;
  for (int done = 0; done < words; done += kWindowWords) {
    WriteWindow(list, own_symbols, position - 32 * done, first_result_word + uint(done),
                min(words - done, kWindowWords));
  }
}
