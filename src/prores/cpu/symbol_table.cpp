#include "prores/cpu/symbol_table.hpp"

namespace kiln::prores {
namespace {

// Equal codebooks are neighbours.
std::array<uint8_t, 16> NumberBooks(const Codebooks& books, std::span<Codebook> distinct) {
  std::array<uint8_t, 16> numbers{};
  for (size_t i = 0; i < books.size(); ++i) {
    if (i > 0) numbers[i] = numbers[i - 1] + (books[i] != books[i - 1] ? 1 : 0);
    distinct[numbers[i]] = books[i];
  }
  return numbers;
}

}  // namespace

const SymbolTable& SymbolTable::Get() {
  static const SymbolTable kTable;
  return kTable;
}

SymbolTable::SymbolTable() {
  run_books_ = NumberBooks(kRunCodebooks, books_[0]);
  level_books_ = NumberBooks(kLevelCodebooks, books_[1]);
  for (int folded = 0; folded < kMaxFolded; ++folded)
    levels_[folded] = static_cast<int16_t>(folded % 2 == 0 ? folded / 2 : -(folded / 2));
  for (uint32_t i = 0; i < entries_.size(); ++i)
    entries_[i] = EntryFor(State::Of(i / 2), i % (1 << kIndexBits));
}

SymbolTable::Entry SymbolTable::EntryFor(State state, uint32_t index) const {
  const uint64_t least_bits = uint64_t{index} << (64 - kIndexBits);
  const uint64_t most_bits = least_bits | ~uint64_t{0} >> kIndexBits;
  const Step least = StepFrom(state, [&](int skipped) { return least_bits << skipped; });
  if (least.run.length > kIndexBits) return {.distance = UINT16_MAX};

  const Step most = StepFrom(state, [&](int skipped) { return most_bits << skipped; });
  const int length = least.run.length + least.level.length + 1;
  const auto distance = static_cast<uint16_t>(least.run.value + 1);
  if (least.level.zeros == most.level.zeros && least.after.page() == most.after.page() &&
      length <= kMaxLength && 2 * (most.level.value + 1) < kMaxFolded) {
    const uint64_t unsigned_bits = least_bits >> (64 - length) & ~uint64_t{1};
    return {.length = static_cast<uint8_t>(length),
            .rest = static_cast<uint8_t>(32 - length),
            .distance = distance,
            .bias = static_cast<uint16_t>(uint64_t{2} * (least.level.value + 1) - unsigned_bits),
            .next_page = static_cast<uint16_t>(least.after.page())};
  }
  if (state.is_within_symbol) return {.distance = UINT16_MAX};
  // Its level is zero until the next step.
  return {.length = static_cast<uint8_t>(least.run.length),
          .rest = 31,
          .distance = distance,
          .next_page = static_cast<uint16_t>(least.within.page())};
}

}  // namespace kiln::prores
