#include "prores/syntax/alpha.hpp"

#include <algorithm>
#include <cstdlib>

namespace kiln::prores {
namespace {

constexpr uint64_t kEachValue = 0x0001000100010001;

struct AlphaCode {
  uint32_t bits;
  int length;
};

template <int kDepth>
bool ReadValues(BitReader reader, int to_depth, std::span<uint16_t> values) {
  constexpr int kMax = (1 << kDepth) - 1;
  int value = kMax;
  for (auto next = values.begin(); next != values.end();) {
    if (reader.left() <= 0) return false;
    const AlphaPair pair = ReadAlphaPair(reader, kDepth);
    value = (value + pair.difference) & kMax;
    const auto code = static_cast<uint16_t>(value * (0xFFFF / kMax) >> (16 - to_depth));
    *next++ = code;
    // A run may go on into lines below the picture.
    if (pair.run > 1)
      next = std::fill_n(next, std::min<ptrdiff_t>(pair.run - 1, values.end() - next), code);
  }
  return true;
}

size_t RunAt(std::span<const uint16_t> values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
  size_t run = 0;
  for (; run + 4 <= values.size(); run += 4) {
    const uint64_t different = LoadLittle<uint64_t>(bytes + 2 * run) ^ values[0] * kEachValue;
    if (different != 0) return run + std::countr_zero(different) / 16;
  }
  while (run < values.size() && values[run] == values[0]) ++run;
  return run;
}

AlphaCode DifferenceCode(int difference, int depth) {
  const auto less_one = static_cast<uint32_t>(std::abs(difference) - 1);
  const auto wrapped = static_cast<uint32_t>(1 << depth | (difference & ((1 << depth) - 1)));
  if (less_one >> ShortAlphaBits(depth) != 0) return {wrapped, depth + 1};
  return {less_one << 1 | (difference < 0 ? 1 : 0), ShortAlphaBits(depth) + 2};
}

AlphaCode RunCode(size_t run) {
  if (run == 1) return {1, 1};
  return {static_cast<uint32_t>(run - 1), run <= 16 ? 5 : 16};
}

}  // namespace

bool ReadAlpha(Bytes string, int depth, int to_depth, std::span<uint16_t> values) {
  return (depth == 16 ? ReadValues<16> : ReadValues<8>)(BitReader(string), to_depth, values);
}

uint8_t* WriteAlpha(std::span<const uint16_t> values, int depth, uint8_t* to) {
  BitWriter writer(to);
  for (int previous = -1; !values.empty();) {
    const size_t run = values.size() > 1 && values[1] != values[0] ? 1 : RunAt(values);
    const AlphaCode difference = DifferenceCode(values[0] - previous, depth);
    const AlphaCode count = RunCode(run);
    writer.Write(uint64_t{difference.bits} << count.length | count.bits,
                 difference.length + count.length);
    previous = values[0];
    values = values.subspan(run);
  }
  return writer.end();
}

}  // namespace kiln::prores
