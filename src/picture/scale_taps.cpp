#include "picture/scale_taps.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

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
void WeighReach(const Axis& axis, int result, Range reach, double* weights) {
  const int64_t center = axis.start + result * axis.step;
  const double per_unit = 1 / static_cast<double>(LobeOf(axis));
  double sum = 0;
  for (int i = 0; i < reach.size(); ++i) {
    const auto distance = static_cast<double>((reach.begin + i) * axis.unit - center);
    sum += weights[i] = Lanczos(static_cast<float>(distance * per_unit));
  }
  for (int i = 0; i < reach.size(); ++i) weights[i] /= sum;
}

Words WordsFor(const Scaling& scaling) {
  // Over these ratios, the rounding of so many products would add up to half a code.
  const int most_shrink = scaling.conversion().to_depth <= 8 ? 32 : 8;
  const Size crop = SizeOf(scaling.source().crop);
  const int most = most_shrink * scaling.source().reduction;
  const bool suffices = scaling.conversion().to_depth <= 10 && !scaling.source().has_alpha &&
                        !ShrinksOver(most, crop, scaling.target());
  return suffices ? Words::kPairs : Words::kFloats;
}

}  // namespace

void Taps::Build(const Axis& axis, Words words, Direction direction) {
  if (axis_ == axis && words_ == words) return;
  axis_.reset();  // In case this runs out of memory.
  words_ = words;
  // The results' phases repeat, and the usual ratios have only a few.
  const auto phases =
      static_cast<int>(std::min<int64_t>(axis.unit / std::gcd(axis.step, axis.unit), axis.count));
  int longest = 0;
  for (int phase = 0; phase < phases; ++phase)
    longest = std::max(longest, ReachOf(axis, phase).size());
  const int alignment = taps_per_word_ =
      direction == Direction::kAcross ? SamplesPerWord(words) : 1;
  word_count_ = DivCeil(std::min(longest, axis.samples.size()) + alignment - 1, alignment);
  const int length = word_count_ * alignment;
  firsts_.resize(RoundUp(axis.count, kResultsPerStep));
  weights_.assign(CheckedProduct(firsts_.size(), word_count_), 0);
  scratch_.resize(longest + length);

  const std::span window(&scratch_[longest], length);
  const auto stride = static_cast<int>(phases * axis.step / axis.unit);
  const auto clamped = [&](int i) {
    return std::clamp(i, axis.samples.begin, axis.samples.end - 1);
  };
  for (int phase = 0; phase < phases; ++phase) {
    Range reach = ReachOf(axis, phase);
    WeighReach(axis, phase, reach, scratch_.data());
    // Clear of the edges, a phase's windows repeat once they start at the same place in a word.
    int clear_count = 0;
    for (int result = phase; result < axis.count; result += phases) {
      const int first = firsts_[result] = clamped(reach.begin) / alignment * alignment;
      const bool is_clear = reach.begin >= axis.samples.begin && reach.end <= axis.samples.end;
      if (is_clear && ++clear_count > alignment) {
        std::copy_n(WeightsOf(result - alignment * phases), word_count_,
                    &weights_[static_cast<size_t>(result) * word_count_]);
      } else {
        std::ranges::fill(window, 0);
        for (int i = reach.begin; i < reach.end; ++i)
          window[clamped(i) - first] += scratch_[i - reach.begin];
        Store(result, window);
      }
      reach = {reach.begin + stride, reach.end + stride};
    }
  }
  std::fill(firsts_.begin() + axis.count, firsts_.end(), firsts_[axis.count - 1]);
  axis_ = axis;
}

void Taps::Store(int result, std::span<const double> window) {
  uint32_t* words = &weights_[static_cast<size_t>(result) * word_count_];
  if (words_ == Words::kFloats) {
    std::ranges::transform(window, words, [](double weight) {
      return std::bit_cast<uint32_t>(static_cast<float>(weight));
    });
    return;
  }
  // Rounding the running sum makes the weights add up exactly, so a flat area keeps its level.
  double sum = 0;
  int rounded = 0;
  for (size_t i = 0; i < window.size(); ++i) {
    sum += window[i];
    const auto next = static_cast<int>(std::lround(sum * (1 << kPairBits)));
    const uint32_t weight = static_cast<uint16_t>(next - std::exchange(rounded, next));
    words[i / taps_per_word_] |= taps_per_word_ == 1 ? weight * 0x10001 : weight << i % 2 * 16;
  }
}

Range Taps::SamplesOf(Range results) const {
  return {firsts_[results.begin],
          std::min(firsts_[results.end - 1] + word_count_ * taps_per_word_, axis_->samples.end)};
}

void ScaleTaps::Build(const Scaling& scaling) {
  scaling_ = scaling;
  words_ = WordsFor(scaling);
  const bool is_subsampled = scaling.source_chroma() != KILN_CHROMA_444 ||
                             scaling.conversion().from_chroma != KILN_CHROMA_444;
  chroma_kind_ = is_subsampled ? 1 : 0;
  for (int kind = 0; kind <= chroma_kind_; ++kind) {
    across_[kind].Build(scaling.Across(kind), words_, Taps::Direction::kAcross);
    for (int field = 0; field < scaling.source().field_count; ++field)
      down_[kind][field].Build(scaling.Down(kind, field), words_, Taps::Direction::kDown);
  }
}

}  // namespace kiln
