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
constexpr uint32_t kSynthesisToViews[] = {
#include "synthesis.comp.WITH_VIEWS.inc"
};
constexpr uint32_t kGatherFromViews[] = {
#include "gather.comp.WITH_VIEWS.inc"
};
constexpr uint32_t kAnalysisFromViews[] = {
#include "analysis.comp.WITH_VIEWS.inc"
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
constinit const PictureKernel kSynthesisKernel{kSynthesis, kSynthesisToViews};
constinit const PictureKernel kGatherKernel{kGather, kGatherFromViews};
constinit const PictureKernel kAnalysisKernel{kAnalysis, kAnalysisFromViews};
constinit const std::span<const uint32_t> kMeasureKernel = kMeasure;
constinit const std::span<const uint32_t> kPlaceKernel = kPlace;
constinit const std::span<const uint32_t> kPackKernel = kPack;

}  // namespace kiln::pyrowave
