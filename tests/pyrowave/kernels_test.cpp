#include "pyrowave/gpu/kernels.hpp"

#include <gmock/gmock.h>

namespace kiln::pyrowave {
namespace {

// So a device with subgroup operations and one without run the same code.
TEST(PyrowaveKernels, NeedNothingButPlainShaders) {
  constexpr size_t kHeaderWords = 5;
  constexpr uint32_t kOpCapability = 2 << 16 | 17;
  constexpr uint32_t kShader = 1;
  for (const auto spirv : {kIndexKernel, kSynthesisKernel.for_buffer, kGatherKernel.for_buffer,
                           kAnalysisKernel.for_buffer, kMeasureKernel, kPlaceKernel, kPackKernel}) {
    std::vector<uint32_t> capabilities;
    for (size_t i = kHeaderWords; spirv[i] == kOpCapability; i += 2)
      capabilities.push_back(spirv[i + 1]);
    EXPECT_THAT(capabilities, testing::ElementsAre(kShader));
  }
}

}  // namespace
}  // namespace kiln::pyrowave
