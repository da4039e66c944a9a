#pragma once

#include <vector>

#include "base/cpu.hpp"
#include "pyrowave/cpu/analysis.hpp"

namespace kiln::pyrowave {

// The forward transform of a whole picture on all threads.
//
// Threads take horizontal parts of the picture through the fine levels, which are nearly all of the
// work. Each level deeper doubles the rows that they repeat of their neighbours', so the small LL
// band that is left is kept whole and finished in fewer parts.
class PictureTransform {
 public:
  PictureTransform(const Layout& layout, Cpu& cpu);

  // Calls the sink from several threads.
  void Run(const PictureView& picture, const Conversion& conversion, StripSink sink);

 private:
  struct CoarsePart {
    int component;
    Range strip_rows;
    Analysis analysis;
    RowBuffer row;  // Parts share rows of the LL band, and Push writes to a row's margins.
  };

  const Layout& layout_;
  Cpu& cpu_;
  int last_fine_level_;
  PictureLoad load_;
  std::vector<PictureAnalysis> fine_;  // By worker.
  std::vector<RowBuffer> low_bands_;   // By component.
  std::vector<CoarsePart> coarse_;
};

}  // namespace kiln::pyrowave
