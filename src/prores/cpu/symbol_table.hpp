#pragma once

#include <array>
#include <cstdint>

#include "prores/syntax/codebooks.hpp"

namespace kiln::prores {

// Decodes a run and a level from their first few bits. Those need to hold the run and give the
// level's length and next codebook, but not the level itself, so few symbols are too long.
class SymbolTable {
 public:
  static constexpr int kIndexBits = 10;
  static constexpr int kMaxLength = 25;
  static constexpr int kMaxFolded = 4096;

  struct Entry {
    uint8_t length;
    uint8_t rest;       // 32 less the length.
    uint16_t distance;  // The run plus one. Beyond any list if the table lacks the symbol.
    uint16_t bias;      // Added to the symbol's bits, gives twice the magnitude plus the sign.
    uint16_t next_page;
  };

  static const SymbolTable& Get();

  // Where the entries start for the symbol after one of this run, and magnitude less one.
  [[nodiscard]] uint32_t PageAfter(int run, int level) const {
    return (run_books_[std::min(run, 15)] * kBooks + level_books_[std::min(level, 15)])
           << kIndexBits;
  }
  [[nodiscard]] const Codebook& RunBook(uint32_t page) const {
    return books_[0][(page >> kIndexBits) / kBooks];
  }
  [[nodiscard]] const Codebook& LevelBook(uint32_t page) const {
    return books_[1][(page >> kIndexBits) % kBooks];
  }

  [[nodiscard]] const Entry& At(uint32_t page, uint32_t window) const {
    return entries_[page + (window >> (32 - kIndexBits))];
  }
  [[nodiscard]] int16_t LevelOf(const Entry& entry, uint32_t window) const {
    return levels_[static_cast<uint16_t>((window >> entry.rest) + entry.bias)];
  }

 private:
  static constexpr int kBooks = 6;  // That differ, of each kind.

  SymbolTable();
  [[nodiscard]] Entry EntryFor(uint32_t page, uint32_t index) const;

  std::array<Entry, kBooks * kBooks << kIndexBits> entries_;
  std::array<int16_t, kMaxFolded> levels_;
  std::array<uint8_t, 16> run_books_;
  std::array<uint8_t, 16> level_books_;
  std::array<std::array<Codebook, kBooks>, 2> books_;
};

}  // namespace kiln::prores
