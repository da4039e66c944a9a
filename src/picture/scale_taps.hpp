// The weights of the scaler's filter, tabulated for the CPU.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "picture/scaling.hpp"

namespace kiln {

#define KILN_CONSTANT inline constexpr
#define KILN_FUNCTION constexpr
#include "picture/lanczos.inc"
#undef KILN_FUNCTION
#undef KILN_CONSTANT

// What a 32-bit word of samples or of weights holds.
enum class Words : uint8_t {
  kFloats,
  // Two signed 16-bit numbers. That is over twice as fast, and precise enough for 10-bit results.
  // Weights add up to 2^14. Samples span all 16 bits, and filtering down halves them, which leaves
  // room for overshoot.
  kPairs,
};

inline constexpr int kPairBits = 14;

constexpr int SamplesPerWord(Words words) { return words == Words::kPairs ? 2 : 1; }

// For each result of an axis, a window of samples and their weights. All windows are of one length.
// The weights of samples that repeat are added to the edge's.
class Taps {
 public:
  // Kernels make this many results at a time across a row, so the last one is repeated.
  static constexpr int kResultsPerStep = 4;

  // Down, the samples of a word share their weight. Across, each has its own, and windows start at
  // whole words.
  enum class Direction : uint8_t { kDown, kAcross };

  // Keeps the tables if nothing has changed.
  void Build(const Axis& axis, Words words, Direction direction);

  [[nodiscard]] const Axis& axis() const { return *axis_; }
  [[nodiscard]] int word_count() const { return word_count_; }
  [[nodiscard]] const int* firsts() const { return firsts_.data(); }
  [[nodiscard]] const uint32_t* WeightsOf(int result) const {
    return weights_.data() + static_cast<size_t>(result) * word_count_;
  }
  // Those that a run of results is made of. A window may go on beyond, with weights of zero.
  [[nodiscard]] Range SamplesOf(Range results) const;

 private:
  void Store(int result, std::span<const double> window);

  std::optional<Axis> axis_;
  Words words_ = Words::kFloats;
  int taps_per_word_ = 1;
  int word_count_ = 0;
  std::vector<int> firsts_;
  std::vector<uint32_t> weights_;
  std::vector<double> scratch_;
};

// The tables of a scaling, which all threads share.
class ScaleTaps {
 public:
  // Allocates only for a larger scaling than it has had.
  void Build(const Scaling& scaling);

  [[nodiscard]] const Scaling& scaling() const { return *scaling_; }
  [[nodiscard]] Words words() const { return words_; }
  [[nodiscard]] const Taps& Across(int component) const { return across_[KindOf(component)]; }
  [[nodiscard]] const Taps& Down(int component, int field) const {
    return down_[KindOf(component)][field];
  }

 private:
  // Components without subsampling on either side share luma's tables.
  [[nodiscard]] int KindOf(int component) const { return IsChroma(component) ? chroma_kind_ : 0; }

  std::optional<Scaling> scaling_;
  Words words_ = Words::kFloats;
  int chroma_kind_ = 0;
  std::array<Taps, 2> across_;
  std::array<std::array<Taps, 2>, 2> down_;
};

}  // namespace kiln
