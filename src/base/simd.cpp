#include "base/simd.hpp"

#include <string_view>

#include <hwy/targets.h>

#include "base/error.hpp"

namespace kiln {
namespace {

int64_t UsableTargets() {
  if constexpr (HWY_TARGETS == HWY_STATIC_TARGET) return HWY_STATIC_TARGET;
  return (hwy::SupportedTargets() | HWY_STATIC_TARGET) & HWY_TARGETS;
}

// Highway gives faster targets lower bits.
int64_t TargetAt(uint32_t index) {
  static const int64_t kUsable = UsableTargets();
  int64_t targets = kUsable;
  for (; index > 0 && targets != 0; --index) targets &= targets - 1;
  return targets & -targets;
}

}  // namespace

const char* Simd::NameAt(uint32_t index) {
  const int64_t target = TargetAt(index);
  return target != 0 ? hwy::TargetName(target) : nullptr;
}

Simd::Simd(const char* name) {
  std::string known;
  for (uint32_t index = 0; (name_ = NameAt(index)) != nullptr; ++index) {
    if (name == nullptr || std::string_view(name) == name_) {
      hwy::ChosenTarget chosen;
      chosen.Update(TargetAt(index));
      table_index_ = chosen.GetIndex();
      return;
    }
    known += Text(" ", name_);
  }
  Fail(KILN_ERROR_UNSUPPORTED, "no instruction set ", name, " here; this CPU runs", known);
}

}  // namespace kiln
