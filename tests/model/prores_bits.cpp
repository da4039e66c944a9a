#include "model/prores_bits.hpp"

#include <bit>
#include <cstdlib>

#include "model/require.hpp"

namespace kiln::model {
namespace {

Bits Binary(int value, int digits) {
  Bits bits;
  while (digits > 0) bits += (value >> --digits & 1) != 0 ? '1' : '0';
  return bits;
}

class Cursor {
 public:
  explicit Cursor(const Bits& bits) : bits_(bits) {}

  int Take(int count) {
    Require(position_ + count <= bits_.size(), "a string ends inside a codeword");
    int value = 0;
    for (; count > 0; --count) value = 2 * value + (bits_[position_++] - '0');
    return value;
  }

  [[nodiscard]] bool AtEnd() const {
    return bits_.size() - position_ < 8 && bits_.find('1', position_) == Bits::npos;
  }

 private:
  const Bits& bits_;
  size_t position_ = 0;
};

struct Code {
  int limit;
  int rice;
  int golomb;

  [[nodiscard]] Bits Write(int value) const {
    const int threshold = (limit + 1) << rice;
    if (value < threshold) return Bits(value >> rice, '0') + "1" + Binary(value, rice);
    const int number = value - threshold + (1 << golomb);
    const auto digits = static_cast<int>(std::bit_width(static_cast<unsigned>(number)));
    return Bits(digits + limit - golomb, '0') + Binary(number, digits);
  }

  int Read(Cursor& cursor) const {
    int zeros = 0;
    while (cursor.Take(1) == 0) ++zeros;
    if (zeros <= limit) return (zeros << rice) + cursor.Take(rice);
    const int rest = zeros - limit + golomb - 1;
    return (1 << rest) + cursor.Take(rest) - (1 << golomb) + ((limit + 1) << rice);
  }
};

constexpr Code kFirstDc{0, 5, 6};

Code DcCode(int previous_difference) {
  constexpr Code kCodes[] = {{0, 0, 1}, {0, 1, 2}, {1, 2, 3}, {0, 3, 4}};
  return kCodes[std::min(std::abs(previous_difference), 3)];
}

Code RunCode(int previous) {
  if (previous < 4) return {previous < 2 ? 2 : 1, 0, 1};
  if (previous == 4) return {0, 0, 1};
  if (previous < 15) return {previous < 9 ? 1 : 0, 1, 2};
  return {0, 2, 3};
}

Code MagnitudeCode(int previous) {
  constexpr Code kSmall[] = {{2, 0, 2}, {1, 0, 1}, {2, 0, 1}, {0, 0, 1}};
  if (previous <= 4) return kSmall[previous - 1];
  return previous <= 8 ? Code{0, 1, 2} : Code{0, 2, 3};
}

int Fold(int value) { return value >= 0 ? 2 * value : -2 * value - 1; }
int Unfold(int value) { return value % 2 == 0 ? value / 2 : -(value + 1) / 2; }

}  // namespace

std::vector<uint8_t> BytesOf(const Bits& bits) {
  std::vector<uint8_t> bytes((bits.size() + 7) / 8);
  for (size_t i = 0; i < bits.size(); ++i) bytes[i / 8] |= (bits[i] - '0') << (7 - i % 8);
  return bytes;
}

Bits BitsOf(std::span<const uint8_t> bytes) {
  Bits bits;
  for (const uint8_t byte : bytes) bits += Binary(byte, 8);
  return bits;
}

Bits WriteLevels(const std::vector<int>& levels) {
  const size_t blocks = levels.size() / 64;
  Bits bits = kFirstDc.Write(Fold(levels[0]));
  int previous = 3;
  for (size_t i = 1; i < blocks; ++i) {
    const int difference = levels[i] - levels[i - 1];
    bits += DcCode(previous).Write(Fold(previous < 0 ? -difference : difference));
    previous = difference;
  }
  int previous_run = 4;
  int previous_magnitude = 2;
  int run = 0;
  for (size_t i = blocks; i < levels.size(); ++i, ++run) {
    if (levels[i] == 0) continue;
    bits += RunCode(previous_run).Write(run) +
            MagnitudeCode(previous_magnitude).Write(std::abs(levels[i]) - 1);
    bits += levels[i] < 0 ? '1' : '0';
    previous_run = run;
    previous_magnitude = std::abs(levels[i]);
    run = -1;
  }
  return bits;
}

std::vector<int> ReadLevels(const Bits& bits, int blocks) {
  Cursor cursor(bits);
  std::vector<int> levels(size_t{64} * blocks);
  levels[0] = Unfold(kFirstDc.Read(cursor));
  for (int i = 1, difference = 3; i < blocks; ++i) {
    difference = Unfold(DcCode(difference).Read(cursor)) * (difference < 0 ? -1 : 1);
    levels[i] = levels[i - 1] + difference;
  }
  for (int i = blocks, run = 4, magnitude = 2; !cursor.AtEnd(); ++i) {
    run = RunCode(run).Read(cursor);
    i += run;
    magnitude = MagnitudeCode(magnitude).Read(cursor) + 1;
    levels.at(i) = cursor.Take(1) != 0 ? -magnitude : magnitude;
  }
  return levels;
}

Bits WriteAlpha(const std::vector<int>& values, int depth) {
  const int short_digits = depth == 16 ? 6 : 3;
  Bits bits;
  for (size_t start = 0, end = 0; start < values.size(); start = end) {
    while (end < values.size() && values[end] == values[start]) ++end;
    const int difference = values[start] - (start == 0 ? -1 : values[start - 1]);
    if (std::abs(difference) <= 1 << short_digits) {
      bits += "0" + Binary(std::abs(difference) - 1, short_digits) + (difference < 0 ? "1" : "0");
    } else {
      bits += "1" + Binary(difference, depth);
    }
    const auto run = static_cast<int>(end - start);
    bits += run == 1 ? "1" : Binary(run - 1, run <= 16 ? 5 : 16);
  }
  return bits;
}

std::vector<int> ReadAlpha(const Bits& bits, int depth, size_t count) {
  Cursor cursor(bits);
  std::vector<int> values;
  for (int value = -1; values.size() < count;) {
    if (cursor.Take(1) != 0) {
      value = (value + cursor.Take(depth)) & ((1 << depth) - 1);
    } else {
      const int magnitude = cursor.Take(depth == 16 ? 6 : 3) + 1;
      value += cursor.Take(1) != 0 ? -magnitude : magnitude;
      Require(value >= 0 && value < 1 << depth, "a short alpha difference wraps");
    }
    int more = 0;
    if (cursor.Take(1) == 0) {
      more = cursor.Take(4);
      if (more == 0) more = cursor.Take(11);
    }
    values.insert(values.end(), more + 1, value);
  }
  Require(values.size() == count && cursor.AtEnd(),
          "alpha does not end with its last visible value");
  return values;
}

}  // namespace kiln::model
