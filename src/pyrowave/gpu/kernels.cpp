#include "pyrowave/gpu/kernels.hpp"

namespace kiln::pyrowave {
namespace {

constexpr uint32_t kIndex[] = {
#include "index.comp.inc"
};
constexpr uint32_t kSynthesis[] = {
#include "synthesis.comp.inc"
};
constexpr uint32_t kGather[] = {
#include "gather.comp.inc"
};
constexpr uint32_t kAnalysis[] = {
#include "analysis.comp.inc"
};
constexpr uint32_t kMeasure[] = {
#include "measure.comp.inc"
};
constexpr uint32_t kPlace[] = {
#include "place.comp.inc"
};
constexpr uint32_t kPack[] = {
#include "pack.comp.inc"
};

}  // namespace

constinit const std::span<const uint32_t> kIndexKernel = kIndex;
constinit const std::span<const uint32_t> kSynthesisKernel = kSynthesis;
constinit const std::span<const uint32_t> kGatherKernel = kGather;
constinit const std::span<const uint32_t> kAnalysisKernel = kAnalysis;
constinit const std::span<const uint32_t> kMeasureKernel = kMeasure;
constinit const std::span<const uint32_t> kPlaceKernel = kPlace;
constinit const std::span<const uint32_t> kPackKernel = kPack;

}  // namespace kiln::pyrowave
