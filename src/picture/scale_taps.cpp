#include "picture/scale_taps.hpp"

#include <numeric>
#include <span>

namespace kiln {
namespace {

int64_t DivFloor(int64_t value, int64_t divisor) {
  return (value >= 0 ? value : value - divisor + 1) / divisor;
}

// The filter is as wide as the coarser side's samples are apart.
int64_t LobeOf(const Axis& axis) { return std::max(axis.step, axis.unit); }

// The samples under the filter of one result, before the edges repeat.
Range ReachOf(const Axis& axis, int result) {
  const int64_t center = axis.start + result * axis.step;
  const int64_t radius = axis.is_copy() ? 1 : kLanczosLobes * LobeOf(axis);
  return {static_cast<int>(DivFloor(center - radius, axis.unit) + 1),
          static_cast<int>(DivFloor(center + radius - 1, axis.unit) + 1)};
}

// They add up to one.
void WeighReach(const Axis& axis, int result, Range reach, float* weights) {
  const int64_t center = axis.start + result * axis.step;
  const double per_unit = 1 / static_cast<double>(LobeOf(axis));
  double sum = 0;
  for (int i = 0; i < reach.size(); ++i) {
    const auto distance = static_cast<double>((reach.begin + i) * axis.unit - center);
    sum += weights[i] = Lanczos(static_cast<float>(distance * per_unit));
  }
  for (int i = 0; i < reach.size(); ++i) weights[i] = static_cast<float>(weights[i] / sum);
}

}  // namespace

void Taps::Build(const Axis& axis, Order order) {
  if (axis_ == axis) return;
  axis_.reset();  // In case this runs out of memory.
  // The results' phases repeat, and the usual ratios have only a few.
  const auto phases =
      static_cast<int>(std::min<int64_t>(axis.unit / std::gcd(axis.step, axis.unit), axis.count));
  int longest = 0;
  for (int phase = 0; phase < phases; ++phase)
    longest = std::max(longest, ReachOf(axis, phase).size());
  length_ = std::min(longest, axis.samples.size());
  const int results = RoundUp(axis.count, kResultsPerGroup);
  firsts_.assign(results, axis.samples.begin);
  weights_.assign(CheckedProduct(results, RoundUp(length_, kTapsPerStep)), 0);
  scratch_.resize(longest + length_);

  const std::span window(&scratch_[longest], length_);
  for (int phase = 0; phase < phases; ++phase) {
    Range reach = ReachOf(axis, phase);
    WeighReach(axis, phase, reach, scratch_.data());
    const auto stride = static_cast<int>(phases * axis.step / axis.unit);
    for (int result = phase; result < axis.count; result += phases) {
      const int first = std::clamp(reach.begin, axis.samples.begin, axis.samples.end - length_);
      std::ranges::fill(window, 0.0F);
      for (int i = reach.begin; i < reach.end; ++i)
        window[std::clamp(i - first, 0, length_ - 1)] += scratch_[i - reach.begin];
      firsts_[result] = first;
      Store(result, order, window.data());
      reach = {reach.begin + stride, reach.end + stride};
    }
  }
  axis_ = axis;
}

void Taps::Store(int result, Order order, const float* window) {
  if (order == Order::kByResult) {
    std::copy_n(window, length_, &weights_[static_cast<size_t>(result) * length_]);
    return;
  }
  const int member = result % kResultsPerGroup;
  float* first = &weights_[static_cast<size_t>(result - member) * RoundUp(length_, kTapsPerStep)] +
                 (member % 4 * 4 + member / 4) * kTapsPerStep;
  for (int tap = 0; tap < length_; tap += kTapsPerStep)
    std::copy_n(window + tap, std::min(kTapsPerStep, length_ - tap),
                first + tap * kResultsPerGroup);
}

void ScaleTaps::Build(const Scaling& scaling) {
  scaling_ = scaling;
  const bool is_subsampled = scaling.source_chroma() != KILN_CHROMA_444 ||
                             scaling.conversion().from_chroma != KILN_CHROMA_444;
  chroma_kind_ = is_subsampled ? 1 : 0;
  for (int kind = 0; kind <= chroma_kind_; ++kind) {
    across_[kind].Build(scaling.Across(kind), Taps::Order::kByStep);
    for (int field = 0; field < scaling.source().field_count; ++field)
      down_[kind][field].Build(scaling.Down(kind, field), Taps::Order::kByResult);
  }
}

}  // namespace kiln
