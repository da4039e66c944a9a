#include "prores/dct_plan.hpp"

#include <algorithm>

namespace kiln::prores {
namespace {

// The butterflies leave out a factor for each frequency: the root of 2 times cos(k pi / 16), or 1.
double ButterflyGain(int frequency) {
  constexpr double kGains[] = {1, 1.3870398453221475, 1.3065629648763766, 1.1758756024193588,
                               1, 0.7856949583871022, 0.5411961001461971, 0.2758993792829431};
  return kGains[frequency % 8] * kGains[frequency / 8];
}

DctPlan PlanWithoutFactors(const FrameHeader& header, int component, int depth, int reserved_codes,
                           int block_side) {
  DctPlan plan{.block_side = block_side,
               .positions = ScanPositions(header.picture_count() == 2),
               .middle_code = static_cast<float>(1 << (depth - 1)),
               .lowest_code = static_cast<float>(reserved_codes),
               .highest_code = static_cast<float>(MaxCode(depth) - reserved_codes)};
  for (int block = 0; block < kMaxBlocks; ++block) {
    // Luma goes across a macroblock first, and chroma goes down first.
    plan.block_x[block] =
        static_cast<uint8_t>(block_side * (component == 0 ? block / 4 * 2 + block % 2 : block / 2));
    plan.block_y[block] =
        static_cast<uint8_t>(block_side * (component == 0 ? block / 2 % 2 : block % 2));
  }
  return plan;
}

double In12BitCodes(int depth) { return 4096.0 / (1 << depth); }

}  // namespace

DctPlan DctPlan::Inverse(const FrameHeader& header, int component, int depth, int reserved_codes,
                         int block_side) {
  DctPlan plan = PlanWithoutFactors(header, component, depth, reserved_codes, block_side);
  for (int i = 0; i < 64; ++i) {
    plan.factors[i] = static_cast<float>(header.WeightsOf(component)[i] * ButterflyGain(i) / 8 /
                                         In12BitCodes(depth));
  }
  return plan;
}

// As fine as 16 bits allow.
int DctPlan::ForwardStep(const Matrix& weights) { return 2 * std::ranges::min(weights); }

DctPlan DctPlan::Forward(const FrameHeader& header, int component, int depth) {
  DctPlan plan = PlanWithoutFactors(header, component, depth, 0, 8);
  const Matrix& weights = header.WeightsOf(component);
  const double gain = ForwardStep(weights) * In12BitCodes(depth) / 8;
  for (int i = 0; i < 64; ++i)
    plan.factors[i] = static_cast<float>(gain / weights[i] / ButterflyGain(i));
  return plan;
}

}  // namespace kiln::prores
