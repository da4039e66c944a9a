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
    entries_[i] = EntryFor(i >> kIndexBits << kIndexBits, i % (1 << kIndexBits));
}

SymbolTable::Entry SymbolTable::EntryFor(uint32_t page, uint32_t index) const {
  constexpr Entry kMissing{.distance = UINT16_MAX};
  const uint64_t least_bits = uint64_t{index} << (64 - kIndexBits);
  const uint64_t most_bits = least_bits | ~uint64_t{0} >> kIndexBits;
  const Codeword run = RunBook(page).Decode(least_bits);
  if (run.length >= kIndexBits) return kMissing;

  const Codeword least = LevelBook(page).Decode(least_bits << run.length);
  const Codeword most = LevelBook(page).Decode(most_bits << run.length);
  const int length = run.length + least.length + 1;
  const uint32_t next_page = PageAfter(run.value, least.value);
  if (least.zeros != most.zeros || next_page != PageAfter(run.value, most.value) ||
      length > kMaxLength || 2 * (most.value + 1) >= kMaxFolded) {
    return kMissing;
  }
  return {
      .length = static_cast<uint8_t>(length),
      .rest = static_cast<uint8_t>(32 - length),
      .distance = static_cast<uint16_t>(run.value + 1),
      .bias = static_cast<uint16_t>(2 * (least.value + 1) - (least_bits >> (64 - length) & ~1U)),
      .next_page = static_cast<uint16_t>(next_page)};
}

}  // namespace kiln::prores
