#include "prores/ladder.hpp"

#include <algorithm>
#include <numeric>

#include "prores/dct_plan.hpp"

namespace kiln::prores {
namespace {

// Each rung lowers the price of a bit as a step finer by the eighth root of 2 would. Scales are
// whole numbers, so among the finest several rungs share one, and differ in how they round.
constexpr double kRungRatio = 0.9170040432046712;
constexpr double kCoarsestScale = 512;
constexpr double kFinestScale = 0.45;

// The trellis trades this much squared error, in typical steps, for one bit.
constexpr double kBitCost = 0.22;
// The coarsest rungs drop scan positions.
constexpr std::array kKeptPositions{0, 1, 2, 3, 4, 8, 16, 32};

// Of the low frequencies, which have most of the levels.
double TypicalWeight(const Matrix& weights, const Matrix& positions) {
  constexpr int kCount = 16;
  int sum = 0;
  for (int i = 0; i < 64; ++i) sum += positions[i] < kCount ? weights[i] : 0;
  return static_cast<double>(sum) / kCount;
}

int NearestQuantIndex(double scale) {
  const double index = scale <= 128 ? scale + 0.3 : 128.5 + (scale - 128) / 4;
  return std::clamp(static_cast<int>(index), 1, kMaxQuantIndex);
}

Quantiser MakeQuantiser(const FrameHeader& header, int component, int scale, double ideal_scale,
                        int kept_positions) {
  const Matrix& weights = header.WeightsOf(component);
  const int step = DctPlan::ForwardStep(weights) * scale;
  // Rounding down saves bits, and is worth it further from the middle the more a bit is worth.
  const double price = ideal_scale * ideal_scale / (scale * scale);
  const double threshold = std::min(0.5 + 0.14 * price, 0.9);
  const double rounding = 0.5 - std::min(0.05 * price, 0.4);
  Quantiser quantiser{.step = step,
                      .threshold = static_cast<uint16_t>(std::min(threshold * step + 1, 32769.0)),
                      .rounding = static_cast<uint16_t>(rounding * step),
                      .kept_positions = kept_positions};
  const Matrix positions = ScanPositions(header.picture_count() == 2);
  const double typical_step = TypicalWeight(header.WeightsOf(0), positions) * ideal_scale;
  for (int i = 0; i < 64; ++i) {
    const double in_steps = weights[i] / (DctPlan::ForwardStep(weights) * typical_step);
    quantiser.error_costs[positions[i]] = static_cast<float>(in_steps * in_steps / kBitCost);
    quantiser.max_levels[positions[i]] =
        static_cast<int16_t>((kCoefficientLimit - 1) / (weights[i] * scale));
  }
  std::inclusive_scan(quantiser.max_levels.begin(), quantiser.max_levels.end(),
                      quantiser.safe_levels.begin(),
                      [](int16_t a, int16_t b) { return std::min(a, b); });
  return quantiser;
}

Rung MakeRung(const FrameHeader& header, double ideal_scale, int kept_positions) {
  const int index = NearestQuantIndex(ideal_scale);
  return {index,
          {MakeQuantiser(header, 0, ScaleOf(index), ideal_scale, kept_positions),
           MakeQuantiser(header, 1, ScaleOf(index), ideal_scale, kept_positions)}};
}

}  // namespace

void Ladder::Build(const FrameHeader& header) {
  rungs_.clear();
  for (const int kept : kKeptPositions) rungs_.push_back(MakeRung(header, kCoarsestScale, kept));
  double scale = kCoarsestScale;
  while (scale > kFinestScale) {
    rungs_.push_back(MakeRung(header, scale, 64));
    scale *= kRungRatio;
  }
}

const Rung& Ladder::Near(int rung, int offset) const {
  constexpr int kFirstWhole = kKeptPositions.size();
  return rungs_[rung < kFirstWhole ? rung : std::clamp(rung + offset, kFirstWhole, last_rung())];
}

}  // namespace kiln::prores
