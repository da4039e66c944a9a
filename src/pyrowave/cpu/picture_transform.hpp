#pragma once

#include <vector>

#include "base/cpu.hpp"
#include "pyrowave/cpu/analysis.hpp"

namespace kiln::pyrowave {

// The forward transform of a whole picture on all threads.
//
// Threads take horizontal parts of the picture through the two finest levels, which are nearly all
// of the work. Going deeper would make each repeat too many of its neighbours' rows, so the small
// LL band that is left is kept whole and finished with a thread for each component.
class PictureTransform {
 public:
  PictureTransform(const Layout& layout, Cpu& cpu);

  // Calls the sink from several threads.
  void Run(const PictureView& picture, const Conversion& conversion, StripSink sink);

 private:
  static constexpr int kLastFineLevel = 1;

  const Layout& layout_;
  Cpu& cpu_;
  std::vector<PictureAnalysis> fine_;  // By worker.
  std::vector<RowBuffer> low_bands_;   // By component, as is coarse_.
  std::vector<Analysis> coarse_;
};

}  // namespace kiln::pyrowave
