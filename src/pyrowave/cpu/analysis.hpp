#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/function_ref.hpp"
#include "picture/picture_load.hpp"
#include "pyrowave/cpu/lifting.hpp"

namespace kiln::pyrowave {

// Receives a band's strips from the top down. They are multiplied by the band's LiftingGain, and
// are zero outside the band.
using StripSink =
    FunctionRef<void(const Band& band, int column, int strip_row, const Strip& strip)>;

// The forward transform of one component over a span of levels, as a stream: rows go in, and strips
// come out as soon as the rows around them have arrived.
class Analysis {
 public:
  Analysis(const Simd& simd, const Layout& layout, int component, int level, int last_level);

  // Sets out to make these strip rows of the last level, and those of finer levels that cover the
  // same part of the picture. Unless the last level is the coarsest, its LL goes to `low_band`.
  // Returns the rows that this needs.
  Range Open(Range strip_rows, StripSink sink, RowBuffer* low_band);
  // Rows arrive in order; those that are not needed are ignored. Writes to the row's margins.
  void Push(int y, float* row);

 private:
  void LiftStripRow(int strip_row);
  void Emit(Orientation orientation, int column, int strip_row, Strip& strip) const;

  const Lifting& lifting_;
  const Layout& layout_;
  int component_;
  int level_;
  int width_;  // Of a band, as is height_.
  int height_;
  std::unique_ptr<Analysis> coarser_;
  RowBuffer low_rows_;  // Rings of rows that are transformed across.
  RowBuffer high_rows_;
  RowBuffer low_strip_row_;
  std::optional<StripSink> sink_;
  RowBuffer* low_band_ = nullptr;
  Range owned_;    // The strip rows to hand to the sink.
  Range pending_;  // Those still to be made: the next level needs a few more than are owned.
  Range needed_rows_;
};

// Feeds a picture, padded as the format asks, to an Analysis of each component.
class PictureAnalysis {
 public:
  PictureAnalysis(const Simd& simd, const Layout& layout, int last_level);

  // Once a frame, before any thread runs.
  void Prepare(const PictureLoad& load) { reader_.Prepare(load); }
  // low_bands has an entry for each component, or is null if the last level is the coarsest.
  void Run(Range components, Range strip_rows, StripSink sink, RowBuffer* low_bands);

 private:
  const Layout& layout_;
  PictureReader reader_;
  std::vector<Analysis> components_;
};

}  // namespace kiln::pyrowave
