#include "prores/cpu/level_reader.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "prores/cpu/level_reader.cpp"
#include <hwy/foreach_target.h>

#include "prores/cpu/lane_reader-inl.hpp"
#include "prores/cpu/table_reader-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::prores::HWY_NAMESPACE {

LevelReader::Kernel LevelKernel() { return kLanes32 > 4 ? in_lanes::Kernel() : by_table::Kernel(); }

}  // namespace kiln::prores::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::prores {

HWY_EXPORT(LevelKernel);

LevelReader::LevelReader(const Simd& simd)
    : kernel_(KILN_DISPATCH(simd, LevelKernel)()),
      lists_(kernel_.lanes * kListStride),
      last_places_(kernel_.lanes),
      scratch_(kernel_.scratch_bytes) {}

uint32_t LevelReader::Read(std::span<const CodedString> strings, int positions) {
  uint32_t invalid =
      kernel_.read(strings, positions, {lists_.data(), last_places_.data(), scratch_.data()});
  for (size_t lane = 0; invalid >> lane != 0; ++lane) {
    // Grey pictures may leave their chroma empty.
    if (strings[lane].bytes.empty() && strings[lane].component != 0) invalid &= ~(1U << lane);
  }
  return invalid;
}

}  // namespace kiln::prores
#endif
