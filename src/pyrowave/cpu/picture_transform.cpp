#include "pyrowave/cpu/picture_transform.hpp"

namespace kiln::pyrowave {
namespace {

constexpr int kMinRowsPerThread = 128;

int StripRowsAt(const Layout& layout, int level) {
  return DivCeil(layout.BandHeight(level), kStripRows);
}

}  // namespace

PictureTransform::PictureTransform(const Layout& layout, Cpu& cpu) : layout_(layout), cpu_(cpu) {
  const int parts = std::clamp(layout.height() / kMinRowsPerThread, 1, cpu.threads());
  for (int i = 0; i < parts; ++i) fine_.emplace_back(cpu.simd(), layout, kLastFineLevel);
  for (int c = 0; c < kColorComponents; ++c) {
    low_bands_.emplace_back(layout.BandWidth(kLastFineLevel), layout.BandHeight(kLastFineLevel));
    coarse_.emplace_back(cpu.simd(), layout, c, kLastFineLevel + 1, kCoarsestLevel);
  }
}

void PictureTransform::Run(const PictureView& picture, const Conversion& conversion,
                           StripSink sink) {
  const ComponentGroups groups(picture.format, conversion, kColorComponents);
  const auto parts = static_cast<int>(fine_.size());
  cpu_.ParallelFor(groups.count * parts, parts, [&](int task, int worker) {
    fine_[worker].Run(picture, conversion, groups.groups[task / parts],
                      Share(StripRowsAt(layout_, kLastFineLevel), task % parts, parts), sink,
                      low_bands_.data());
    hwy::FlushStream();
  });
  cpu_.ParallelFor(kColorComponents, [&](int c) {
    const Range rows = coarse_[c].Open({0, StripRowsAt(layout_, kCoarsestLevel)}, sink, nullptr);
    for (int y = rows.begin; y < rows.end; ++y) coarse_[c].Push(y, low_bands_[c][y]);
    hwy::FlushStream();
  });
}

}  // namespace kiln::pyrowave
