#include "pyrowave/cpu/picture_transform.hpp"

#include <bit>

namespace kiln::pyrowave {
namespace {

constexpr int kMinRowsPerThread = 128;

int StripRowsAt(const Layout& layout, int level) {
  return DivCeil(layout.BandHeight(level), kStripRows);
}

}  // namespace

PictureTransform::PictureTransform(const Layout& layout, Cpu& cpu) : layout_(layout), cpu_(cpu) {
  const int parts = std::clamp(layout.height() / kMinRowsPerThread, 1, cpu.threads());
  const auto part_rows = static_cast<unsigned>(layout.height() / parts);
  last_fine_level_ =
      std::clamp(static_cast<int>(std::bit_width(part_rows / 256)), 1, kCoarsestLevel - 1);
  for (int i = 0; i < parts; ++i) fine_.emplace_back(cpu.simd(), layout, last_fine_level_);
  const int width = layout.BandWidth(last_fine_level_);
  const int coarse_parts =
      std::clamp(parts / kColorComponents, 1, StripRowsAt(layout, kCoarsestLevel));
  for (int c = 0; c < kColorComponents; ++c) {
    low_bands_.emplace_back(width, kStripRows * StripRowsAt(layout, last_fine_level_));
    for (int part = 0; part < coarse_parts; ++part) {
      coarse_.push_back({c,
                         Share(StripRowsAt(layout, kCoarsestLevel), part, coarse_parts),
                         {cpu.simd(), layout, c, last_fine_level_ + 1, kCoarsestLevel},
                         {width, 1}});
    }
  }
}

void PictureTransform::Run(const PictureView& picture, const Conversion& conversion,
                           StripSink sink) {
  load_.Open(picture, conversion, {{layout_.width(), layout_.height()}, picture.field_count()});
  for (PictureAnalysis& analysis : fine_) analysis.Prepare(load_);
  const auto groups = ComponentGroups::Of(picture.format, conversion, kColorComponents);
  const auto parts = static_cast<int>(fine_.size());
  cpu_.ParallelFor(groups.count * parts, parts, [&](int task, int worker) {
    fine_[worker].Run(groups.groups[task % groups.count],
                      Share(StripRowsAt(layout_, last_fine_level_), task / groups.count, parts),
                      sink, low_bands_.data());
    hwy::FlushStream();
  });
  cpu_.ParallelFor(static_cast<int>(coarse_.size()), parts, [&](int task, int /*worker*/) {
    CoarsePart& part = coarse_[task];
    const Range rows = part.analysis.Open(part.strip_rows, sink, nullptr);
    for (int y = rows.begin; y < rows.end; ++y) {
      std::copy_n(low_bands_[part.component][y], layout_.BandWidth(last_fine_level_), part.row[0]);
      part.analysis.Push(y, part.row[0]);
    }
    hwy::FlushStream();
  });
}

}  // namespace kiln::pyrowave
