#include "prores/cpu/trellis.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "prores/cpu/trellis.cpp"
#include <hwy/foreach_target.h>

#include "prores/cpu/codebooks-inl.hpp"
#include "prores/cpu/symbols-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::prores::HWY_NAMESPACE {
namespace {

// Each lane of a 128-bit block tries one quantiser. Costs are in bits.
constexpr int kCandidates = 4;
using Offsets = std::array<int, kCandidates>;  // In rungs.
// Slices with few symbols differ most in what suits them, and are quick to try more rounds on.
constexpr std::array<Offsets, 3> kRounds{{{0, -1, -2, -3}, {2, 5, -5, -8}, {8, 1, -4, -11}}};
constexpr int kMostSymbolsPerBlock = 48;  // Over all rounds.
// Each block takes a part of a string, as if the symbol before that part were sent.
constexpr int kParts = 4;
constexpr int kColumns = kParts * kCandidates;
// Shorter parts would suffer from that guess.
constexpr int kLeastPartLength = 32;

// What a path does with a coefficient.
enum Move : uint8_t { kNearest, kLower, kSkip };

HWY_INLINE I32 NearestLevels(F32 value, F32 steps) {
  return RoundInRange(Mul(value, Div(Set(kF32, 1), steps)));
}

HWY_INLINE F32 ErrorCost(F32 value, I32 levels, F32 steps, F32 weight) {
  const F32 error = Sub(value, Mul(ConvertTo(kF32, levels), steps));
  return Mul(Mul(error, error), weight);
}

// Coded levels so far, and what the next codeword depends on.
struct Path {
  F32 cost;
  I32 place;
  I32 run;
  I32 magnitude;

  template <class Mask>
  [[nodiscard]] HWY_INLINE Path Or(Mask take, const Path& other) const {
    const auto lanes = RebindMask(kI32, take);
    return {IfThenElse(take, other.cost, cost), IfThenElse(lanes, other.place, place),
            IfThenElse(lanes, other.run, run), IfThenElse(lanes, other.magnitude, magnitude)};
  }

  [[nodiscard]] HWY_INLINE I32 RunTo(I32 next) const { return Sub(Sub(next, Set(kI32, 1)), place); }

  // With one more level at `next`, of either magnitude.
  [[nodiscard]] HWY_INLINE std::array<F32, 2> CostsWith(
      I32 next, const std::array<I32, 2>& magnitudes) const {
    const auto less_one = [](I32 value)
                              HWY_ATTR { return BitCast(kU32, Sub(value, Set(kI32, 1))); };
    const U32 run_bits = RunCodes(BitCast(kU32, run)).Encode(BitCast(kU32, RunTo(next))).length;
    const LevelCodes levels(less_one(magnitude));
    const auto with = [&](I32 level) HWY_ATTR {
      return Add(
          cost,
          ConvertTo(kF32, BitCast(kI32, Add(run_bits, levels.Encode(less_one(level)).length))));
    };
    return {with(magnitudes[0]), with(magnitudes[1])};
  }
};

using Costs = std::array<float, kCandidates>;

// One string under all candidates.
class StringSearch {
 public:
  // Returns how many coefficients it will weigh.
  HWY_INLINE int Open(const int16_t* coefficients, int blocks, const Quantiser& central) {
    coefficients_ = coefficients;
    blocks_ = blocks;
    dc_weight_ = central.error_costs[0];
    FindSymbols(coefficients, blocks, central.step / 2 + 1, central.kept_positions, symbols_);
    SplitIntoParts(central);
    return symbols_.count;
  }

  // Adds to each candidate's cost.
  HWY_INLINE void Try(F32 steps, Costs& totals) {
    HWY_ALIGN float costs[kColumns];
    const auto add = [&](int columns) {
      for (int i = 0; i < columns; ++i) totals[i % kCandidates] += costs[i];
    };
    Store(ChooseDcLevels(steps), kF32, costs);
    add(kCandidates);
    for (int first = 0; first < kColumns; first += kLanes32)
      Store(ChooseAcLevels(first, steps), kF32, costs + first);
    add(kColumns);
  }

  HWY_INLINE void Write(int candidate, int step, int16_t* to) const {
    const auto coefficient = [&](int level) {
      return static_cast<int16_t>(std::min(level * step, INT16_MAX));
    };
    const auto with_sign = [](int16_t magnitude, int value) {
      return static_cast<int16_t>((magnitude ^ value >> 31) - (value >> 31));
    };
    std::fill_n(to, 64 * blocks_, 0);
    for (int block = 0; block < blocks_; ++block) {
      const int level = dc_levels_[block][candidate];
      to[block] = with_sign(coefficient(std::abs(level)), level);
    }
    for (int part = 0; part < kParts; ++part) {
      const int column = part * kCandidates + candidate;
      const int16_t* places = symbols_.places() + part * part_length_;
      const int16_t* values = symbols_.levels() + part * part_length_;
      int move = endings_[column] & 1;
      for (int i = endings_[column] >> 1; i >= 0; --i) {
        const int entry = entries_[i][column];
        // A path never lowers a level of 1, since the nearest is as good.
        const int magnitude = ((entry >> 2) - move) & ((move >> 1) - 1);
        to[places[i]] = with_sign(coefficient(magnitude), values[i]);
        move = entry & 3;
      }
    }
  }

 private:
  // Laid out as one block of a vector.
  struct Symbol {
    float magnitude;
    float weight;
    int32_t place;
    int32_t run;
  };

  // Parts are padded with symbols that gain nothing, and start with the symbol before them.
  HWY_INLINE void SplitIntoParts(const Quantiser& central) {
    const int position_shift = std::countr_zero(static_cast<unsigned>(blocks_));
    part_length_ =
        std::max(DivCeil(symbols_.count, kParts), std::min(symbols_.count, kLeastPartLength));
    const int16_t* places = symbols_.places();
    symbols_.places()[-1] = static_cast<int16_t>(blocks_ - 1);
    const Symbol start{static_cast<float>((kFirstLevelContext + 1) * central.step), 0, blocks_ - 1,
                       kFirstRunContext};
    for (int part = 0; part < kParts; ++part) {
      const int first = part * part_length_ - 1;
      const int length = std::clamp(symbols_.count - first, 0, part_length_ + 1);
      if (first < 0) parts_[0][part] = start;
      for (int i = first < 0 ? 1 : 0; i < length; ++i) {
        const int place = places[first + i];
        parts_[i][part] = {static_cast<float>(std::abs(symbols_.levels()[first + i])),
                           central.error_costs[place >> position_shift], place,
                           place - places[first + i - 1] - 1};
      }
      for (int i = length; i <= part_length_; ++i)
        parts_[i][part] = {.place = kMaxCoefficients + i};
    }
  }

  // Each value is the nearest, or one closer to the value before.
  HWY_INLINE F32 ChooseDcLevels(F32 steps) {
    const F32 weight = Set(kF32, dc_weight_);
    F32 total = Zero(kF32);
    I32 previous = Zero(kI32);
    I32 flip = Zero(kI32);
    U32 context = Set(kU32, kFirstDcContext);
    for (int block = 0; block < blocks_; ++block) {
      const F32 value = Set(kF32, coefficients_[block]);
      const auto cost_of = [&](I32 level) HWY_ATTR {
        const I32 turned = NegateWhere(flip, Sub(level, previous));
        const U32 bits = DcCodes(context).Encode(FoldSign(turned)).length;
        return Add(ErrorCost(value, level, steps, weight), ConvertTo(kF32, BitCast(kI32, bits)));
      };
      const I32 nearest = NearestLevels(value, steps);
      const I32 closer =
          Add(nearest, Min(Max(Sub(previous, nearest), Set(kI32, -1)), Set(kI32, 1)));
      const F32 closer_cost = cost_of(closer);
      const F32 nearest_cost = cost_of(nearest);
      const I32 level =
          IfThenElse(RebindMask(kI32, Lt(closer_cost, nearest_cost)), closer, nearest);
      total = Add(total, Min(closer_cost, nearest_cost));
      const I32 difference = block == 0 ? Set(kI32, kLastDcContext) : Sub(level, previous);
      flip = BroadcastSignBit(difference);
      context = BitCast(kU32, Min(Abs(difference), Set(kI32, kLastDcContext)));
      previous = level;
      Store(level, kI32, dc_levels_[block]);
    }
    return total;
  }

  // There is a path for each move. All three continue the one that reaches the nearest level best.
  HWY_INLINE F32 ChooseAcLevels(int first, F32 steps) {
    const I32 one = Set(kI32, 1);
    const auto load = [&](int i) HWY_ATTR {
      return Load(kF32, &parts_[i][first / kCandidates].magnitude);
    };
    Path nearest{Zero(kF32), Broadcast<2>(BitCast(kI32, load(0))),
                 Broadcast<3>(BitCast(kI32, load(0))),
                 Max(NearestLevels(Broadcast<0>(load(0)), steps), one)};
    Path lower = nearest;
    Path skipping = nearest;
    F32 lowest = Zero(kF32);
    I32 ending = Set(kI32, -1);
    for (int i = 0; i < part_length_; ++i) {
      const F32 value = Broadcast<0>(load(i + 1));
      const F32 weight = Broadcast<1>(load(i + 1));
      const I32 place = Broadcast<2>(BitCast(kI32, load(i + 1)));
      const I32 magnitude = Max(NearestLevels(value, steps), one);
      const std::array magnitudes{magnitude, Max(Sub(magnitude, one), one)};

      const std::array costs{nearest.CostsWith(place, magnitudes),
                             lower.CostsWith(place, magnitudes),
                             skipping.CostsWith(place, magnitudes)};
      const auto is_lower = Lt(costs[kLower][kNearest], costs[kNearest][kNearest]);
      const auto is_skip =
          Lt(costs[kSkip][kNearest], Min(costs[kLower][kNearest], costs[kNearest][kNearest]));
      const I32 move = IfThenElse(RebindMask(kI32, is_skip), Set(kI32, kSkip),
                                  IfThenElseZero(RebindMask(kI32, is_lower), one));
      const Rebind<int16_t, decltype(kI32)> narrow;
      StoreU(DemoteTo(narrow, Or(ShiftLeft<2>(Min(magnitude, Set(kI32, INT16_MAX >> 2))), move)),
             narrow, entries_[i] + first);

      skipping = nearest.Or(is_lower, lower).Or(is_skip, skipping);
      const auto sending = [&](Move own) HWY_ATTR {
        const F32 cost = IfThenElse(is_skip, costs[kSkip][own],
                                    IfThenElse(is_lower, costs[kLower][own], costs[kNearest][own]));
        // The sign is one more bit.
        return Path{Add(cost, Add(ErrorCost(value, magnitudes[own], steps, weight), Set(kF32, 1))),
                    place, skipping.RunTo(place), magnitudes[own]};
      };
      nearest = sending(kNearest);
      lower = sending(kLower);
      const F32 loss = Mul(Mul(value, value), weight);
      skipping.cost = Add(skipping.cost, loss);

      // A string may end anywhere, and all that follows is lost.
      lowest = Add(lowest, loss);
      const auto end_with = [&](const Path& path, Move last) HWY_ATTR {
        ending =
            IfThenElse(RebindMask(kI32, Lt(path.cost, lowest)), Set(kI32, 2 * i + last), ending);
        lowest = Min(path.cost, lowest);
      };
      end_with(nearest, kNearest);
      end_with(lower, kLower);
    }
    Store(ending, kI32, endings_ + first);
    return lowest;
  }

  Symbols symbols_;
  HWY_ALIGN Symbol parts_[1 + kMaxCoefficients / kParts][kParts];
  HWY_ALIGN int32_t dc_levels_[kMaxBlocks][kLanes32];
  // The last symbol that is sent, and then its move.
  HWY_ALIGN int32_t endings_[kColumns];
  // Each symbol's nearest magnitude, and then the move before it.
  int16_t entries_[kMaxCoefficients / kParts][kColumns];
  const int16_t* coefficients_;
  int blocks_;
  float dc_weight_;
  int part_length_;
};

const Rung& Choose(const SliceCoefficients& slice, const Ladder& ladder, int rung,
                   const SliceCoefficients& chosen) {
  std::array<StringSearch, kColorComponents> strings;
  int symbols = 0;
  for (int c = 0; c < kColorComponents; ++c)
    symbols += strings[c].Open(slice.lists[c], slice.blocks[c], ladder[rung].For(c));
  const int most_symbols =
      kMostSymbolsPerBlock * std::reduce(slice.blocks.begin(), slice.blocks.end());
  const int rounds = std::clamp<int>(most_symbols / (symbols + 1), 1, kRounds.size());

  const Rung* best = nullptr;
  float lowest = 0;
  for (const Offsets& offsets : std::span(kRounds).first(rounds)) {
    Costs costs{};
    for (int c = 0; c < kColorComponents; ++c) {
      HWY_ALIGN float steps[kCandidates];
      for (int i = 0; i < kCandidates; ++i)
        steps[i] = static_cast<float>(ladder.Near(rung, offsets[i]).For(c).step);
      strings[c].Try(LoadDup128(kF32, steps), costs);
    }
    const auto winner = static_cast<int>(std::ranges::min_element(costs) - costs.begin());
    if (best != nullptr && costs[winner] >= lowest) continue;
    best = &ladder.Near(rung, offsets[winner]);
    lowest = costs[winner];
    for (int c = 0; c < kColorComponents; ++c)
      strings[c].Write(winner, best->For(c).step, chosen.lists[c]);
  }
  return *best;
}

}  // namespace

const Trellis& TrellisKernel() {
  static constexpr Trellis kKernel{Choose};
  return kKernel;
}

}  // namespace kiln::prores::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::prores {

HWY_EXPORT(TrellisKernel);

const Trellis& Trellis::For(const Simd& simd) { return KILN_DISPATCH(simd, TrellisKernel)(); }

}  // namespace kiln::prores
#endif
