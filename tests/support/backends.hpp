// Runs a test on every instruction set of this CPU, and on Vulkan.
#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "framekiln/framekiln.hpp"

namespace kiln::test {

inline constexpr const char* kVulkan = "Vulkan";

inline std::vector<std::string> AllBackends() {
  std::vector<std::string> names = InstructionSets();
  names.emplace_back(kVulkan);
  return names;
}

inline std::vector<std::string> MainBackends() { return {InstructionSets().front(), kVulkan}; }

// Three threads split pictures unevenly.
inline Context ContextFor(const std::string& backend, uint32_t threads = 3) {
  if (backend == kVulkan) return Context({.backend = KILN_BACKEND_VULKAN, .threads = threads});
  return Context({.threads = threads, .instruction_set = backend.c_str()});
}

class BackendTest : public testing::TestWithParam<std::string> {
 protected:
  Context context_ = ContextFor(GetParam());
};

#define KILN_TEST_ON(backends, suite)                            \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(backends), \
                           [](const auto& test) { return test.param; })

// For a callable: it throws an Error of this status, whose message has this text.
inline auto FailsWith(kiln_status status, const std::string& text) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::status, status),
                     testing::Property(&Error::what, testing::HasSubstr(text))));
}

}  // namespace kiln::test
