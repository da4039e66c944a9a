#include "pyrowave/ladder.hpp"

#include <algorithm>

#include "pyrowave/syntax/block.hpp"

namespace kiln::pyrowave {
namespace {

// The eye's contrast sensitivity 2.6 (0.0192 + f) exp(-f^1.1) at each level, for bands that are
// high-pass one way and both ways; docs/pyrowave.md defines f. A table, because libm's results
// differ between systems. At the coarsest level all four bands are alike.
constexpr double kSensitivity[kLevels][2] = {
    {0.290591285346, 0.111445472132}, {0.839974369395, 0.626746280988},
    {0.980779694778, 0.976302918041}, {0.980779694778, 0.980779694778},
    {0.980779694778, 0.980779694778},
};

// Each rung divides the step by the cube root of 2. Closer rungs would gain little quality, and
// would move more blocks for each small change in the picture.
constexpr double kRungRatio = 0.7937005259840998;
// In steps of this size, at rung 0, every coefficient of a picture is zero.
constexpr double kFirstWeightedStep = 65536;

int HighPassCount(const Band& band) { return std::popcount(unsigned{band.orientation}); }

// How strongly a coefficient shows in the picture, relative to one of the finest HH band.
double SynthesisGain(const Band& band, int finest_level) {
  return 1 << (band.level - finest_level + 2 - HighPassCount(band));
}

// Finer steps would not change the decoded codes: their noise is a small part of one.
double FinestUsefulStep(const Band& band, const Layout& layout, int depth) {
  const double code = 1.0 / MaxCode(std::min(depth, 14));
  return 0.5 * code / SynthesisGain(band, layout.FinestLevel(band.component));
}

float NearestBlockScale(double step) {
  const double scale = std::clamp<double>(step / ScaleFactor(kUsualScaleCode),
                                          BlockScale(kMaxPortableQuantCode), BlockScale(7));
  return std::bit_cast<float>((std::bit_cast<uint32_t>(static_cast<float>(scale)) + 0x80000) &
                              ~0xFFFFFU);
}

}  // namespace

double ErrorWeightRoot(const Band& band, kiln_chroma chroma) {
  double root = kSensitivity[band.level][band.orientation == kHH ? 1 : 0];
  if (ShiftY(chroma, band.component) != 0 && band.level < kCoarsestLevel) root *= 0.6;
  return root * SynthesisGain(band, 0) * (IsChroma(band.component) ? 128 : 256);
}

Ladder::Ladder(const Layout& layout, int depth) : depth_(depth) {
  double weighted_step = kFirstWeightedStep;
  for (int rung = 0; rung < kRungCount; ++rung, weighted_step *= kRungRatio) {
    for (const Band& band : layout.bands()) {
      const double step = weighted_step / ErrorWeightRoot(band, layout.chroma());
      scales_[rung][band.index] =
          NearestBlockScale(std::max(step, FinestUsefulStep(band, layout, depth)));
    }
    if (rung > 0 && scales_[rung] != scales_[rung - 1]) last_rung_ = rung;
  }
}

int LikelyRung(const Layout& layout, size_t budget) {
  // Fitted to photographs and games: most lie within 5 rungs of this.
  const auto pixels = static_cast<uint64_t>(layout.width()) * layout.height();
  const uint64_t rate = std::clamp<uint64_t>(1024 * budget / pixels, 1, 1 << 20);
  const auto thirds_of_octaves = static_cast<int>(std::bit_width(rate * rate * rate));
  return 23 + thirds_of_octaves * thirds_of_octaves / 30;
}

}  // namespace kiln::pyrowave
