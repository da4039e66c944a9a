// The weights of the scaler's filter, tabulated for the CPU.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/aligned_vector.hpp"
#include "picture/scaling.hpp"

namespace kiln {

#define KILN_CONSTANT inline constexpr
#define KILN_FUNCTION constexpr
#include "picture/lanczos.inc"  // NOLINT(bugprone-suspicious-include)
#undef KILN_FUNCTION
#undef KILN_CONSTANT

// For each result of an axis, a window of samples and their weights. All windows are of one length
// and lie within the axis's samples: the weights of repeated ones are added to the edge's.
class Taps {
 public:
  // Across a row, kernels take the taps four at a time, for sixteen results.
  static constexpr int kTapsPerStep = 4;
  static constexpr int kResultsPerGroup = 16;

  enum class Order : uint8_t {
    kByResult,
    // By group, by step, by result mod 4, by result / 4, and by tap. So a vector of any width finds
    // the weights of every fourth result in its 128-bit blocks. Steps are filled up with zeros.
    kByStep,
  };

  // Keeps the tables if the axis is the last one's.
  void Build(const Axis& axis, Order order);

  [[nodiscard]] const Axis& axis() const { return *axis_; }
  [[nodiscard]] int length() const { return length_; }
  [[nodiscard]] const int* firsts() const { return firsts_.data(); }
  [[nodiscard]] const float* weights() const { return weights_.data(); }

 private:
  void Store(int result, Order order, const float* window);

  std::optional<Axis> axis_;
  int length_ = 0;
  std::vector<int> firsts_;
  AlignedVector<float> weights_;
  std::vector<float> scratch_;
};

// The tables of a scaling, which all threads share.
class ScaleTaps {
 public:
  // Allocates only for a larger scaling than it has had.
  void Build(const Scaling& scaling);

  [[nodiscard]] const Scaling& scaling() const { return *scaling_; }
  [[nodiscard]] const Taps& Across(int component) const { return across_[KindOf(component)]; }
  [[nodiscard]] const Taps& Down(int component, int field) const {
    return down_[KindOf(component)][field];
  }

 private:
  // Components without subsampling on either side share luma's tables.
  [[nodiscard]] int KindOf(int component) const { return IsChroma(component) ? chroma_kind_ : 0; }

  std::optional<Scaling> scaling_;
  int chroma_kind_ = 0;
  std::array<Taps, 2> across_;
  std::array<std::array<Taps, 2>, 2> down_;
};

}  // namespace kiln
