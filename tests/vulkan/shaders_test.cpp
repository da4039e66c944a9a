#include "vulkan/shaders.hpp"

#include <gmock/gmock.h>

namespace kiln::vulkan {
namespace {

// So a device with subgroup operations and one without run the same code.
TEST(Kernels, NeedNothingButPlainShaders) {
  constexpr size_t kHeaderWords = 5;
  constexpr uint32_t kOpCapability = 2 << 16 | 17;
  constexpr uint32_t kShader = 1;
  ASSERT_FALSE(Shaders().empty());
  for (const auto& [name, uses_views, spirv] : Shaders()) {
    if (uses_views) continue;
    std::vector<uint32_t> capabilities;
    for (size_t i = kHeaderWords; spirv[i] == kOpCapability; i += 2)
      capabilities.push_back(spirv[i + 1]);
    EXPECT_THAT(capabilities, testing::ElementsAre(kShader)) << name;
  }
}

}  // namespace
}  // namespace kiln::vulkan
