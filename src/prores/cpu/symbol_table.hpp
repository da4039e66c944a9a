#pragma once

#include <array>
#include <cstdint>

#include "prores/syntax/codebooks.hpp"

namespace kiln::prores {

// Decodes a run and a level from their first few bits. Those need to hold the run and give the
// level's length and next codebook, but not the level itself. Where they hold only the run, the
// level takes a second step. So few symbols are too long.
class SymbolTable {
  static constexpr int kIndexBits = 10;
  static constexpr int kBooks = 6;  // That differ, of each kind.
  // Counting entries in pairs lets the start of every page fit 16 bits.
  static constexpr int kPairsPerPage = 1 << (kIndexBits - 1);

 public:
  // The entries for one state of a reader.
  using Page = uint32_t;

  struct State {
    int run_book;
    int level_book;
    bool is_within_symbol;  // If so, run_book is already the next symbol's.

    [[nodiscard]] Page page() const {
      return (((is_within_symbol ? kBooks : 0) + run_book) * kBooks + level_book) * kPairsPerPage;
    }
    static State Of(Page page) {
      const auto number = static_cast<int>(page / kPairsPerPage);
      return {number / kBooks % kBooks, number % kBooks, number >= kBooks * kBooks};
    }
  };

  // The next step as the codebooks give it, from the top of a window. Within a symbol the run is
  // empty, with a value of -1.
  struct Step {
    Codeword run;
    Codeword level;
    State within;
    State after;
  };

  struct Entry {
    uint8_t length;
    uint8_t rest;       // 32 less the length.
    uint16_t distance;  // To the level's place. Beyond any list if the table lacks the symbol.
    uint16_t bias;      // Added to the symbol's bits, gives twice the magnitude plus the sign.
    uint16_t next_page;
  };

  static const SymbolTable& Get();

  [[nodiscard]] Page first_page() const {
    return State{run_books_[kFirstRunContext], level_books_[kFirstLevelContext], false}.page();
  }

  [[nodiscard]] const Entry& At(Page page, uint32_t window) const {
    return entries_[2 * page + (window >> (32 - kIndexBits))];
  }
  [[nodiscard]] int16_t LevelOf(const Entry& entry, uint32_t window) const {
    return levels_[static_cast<uint16_t>((window >> entry.rest) + entry.bias)];
  }

  // window_after(n) gives the bits that follow the next n.
  template <class WindowAfter>
  [[nodiscard]] Step StepFrom(State state, WindowAfter window_after) const {
    Step step{.run = {.value = -1}, .within = state};
    if (!state.is_within_symbol) {
      step.run = books_[0][state.run_book].Decode(window_after(0));
      step.within = {run_books_[std::min(step.run.value, 15)], state.level_book, true};
    }
    step.level = books_[1][state.level_book].Decode(window_after(step.run.length));
    step.after = {step.within.run_book, level_books_[std::min(step.level.value, 15)], false};
    return step;
  }

 private:
  static constexpr int kMaxLength = 32 - 7;
  static constexpr int kMaxFolded = 4096;

  SymbolTable();
  [[nodiscard]] Entry EntryFor(State state, uint32_t index) const;

  std::array<Entry, 2 * kBooks * kBooks << kIndexBits> entries_;
  std::array<int16_t, kMaxFolded> levels_;
  std::array<uint8_t, 16> run_books_;
  std::array<uint8_t, 16> level_books_;
  std::array<std::array<Codebook, kBooks>, 2> books_;
};

}  // namespace kiln::prores
