// The format's test of the inverse transform, run through whole frames at 16 bits.

#include <numeric>

#include "model/dct.hpp"
#include "prores/random_frame.hpp"
#include "support/backends.hpp"

namespace kiln::test {
namespace {

// 10,240 luma blocks. Weights of 2 at scale 1 make a level a quarter, as the test asks.
constexpr int kWidth = 1024;
constexpr int kHeight = 640;

model::ProresFrame FrameOfRandomBlocks(int lowest, int highest, int sign) {
  std::mt19937 random(highest);
  model::ProresFrame frame{
      .width = kWidth, .height = kHeight, .weights = {model::ProresFrame::Weights{}}};
  frame.weights[0]->fill(2);
  frame.CutPictures(8);
  for (model::ProresSlice& slice : frame.pictures[0].slices) {
    std::vector<int> levels(2048);
    for (int block = 0; block < 32; ++block) {
      model::DctBlock samples{};
      for (double& sample : samples)
        sample = sign * (lowest + static_cast<int>(random() % (highest - lowest + 1))) / 8.0;
      const model::DctBlock coefficients = model::ForwardDct(samples);
      for (int i = 0; i < 64; ++i) {
        levels[32 * model::ScanPosition(i % 8, i / 8, false) + block] =
            std::clamp<int>(std::lround(4 * coefficients[i]), -8192, 8191);
      }
    }
    slice.strings[0] = model::WriteLevels(levels);
    slice.strings[1] = slice.strings[2] = model::WriteLevels(std::vector<int>(1024));
  }
  return frame;
}

void ExpectWithinLimits(const model::Plane& decoded, const model::Plane& exact) {
  constexpr double kCodesPerUnit = 128;
  constexpr double kBlocks = kWidth * kHeight / 64.0;
  model::DctBlock means{};
  model::DctBlock mean_squares{};
  double largest = 0;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const double error = (decoded(x, y) - exact(x, y)) / kCodesPerUnit;
      largest = std::max(largest, std::abs(error));
      means[y % 8 * 8 + x % 8] += error / kBlocks;
      mean_squares[y % 8 * 8 + x % 8] += error * error / kBlocks;
    }
  }
  EXPECT_LE(largest, 0.15);
  EXPECT_THAT(mean_squares, testing::Each(testing::Le(0.002)));
  EXPECT_LE(std::reduce(mean_squares.begin(), mean_squares.end()) / 64, 0.001);
  EXPECT_THAT(means, testing::Each(testing::DoubleNear(0, 0.0015)));
  EXPECT_NEAR(std::reduce(means.begin(), means.end()) / 64, 0, 0.00015);
}

TEST(ProresTransform, PassesTheAccuracyTestOnEveryInstructionSet) {
  for (const auto& [lowest, highest] : {std::pair{-2048, 2047}, {-40, 40}, {-2400, 2400}}) {
    for (const int sign : {1, -1}) {
      const model::ProresFrame frame = FrameOfRandomBlocks(lowest, highest, sign);
      const Buffer bytes = frame.Write();
      const model::Plane exact = Expected(frame, 16)[0];
      for (const std::string& name : InstructionSets()) {
        SCOPED_TRACE(name);
        ExpectWithinLimits(
            Decode(ContextFor(name), ProresStream(kWidth, kHeight), bytes, FormatOf(frame, 16))
                .Get(0),
            exact);
      }
    }
  }
}

}  // namespace
}  // namespace kiln::test
