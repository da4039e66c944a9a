// Rate control on both back ends picks from one ladder of quantisers. A rung gives every band the
// step at which a bit buys the same weighted error. An encoder finds two rungs whose frames lie on
// either side of the budget, and moves blocks to the finer one, in order, while they fit.
#pragma once

#include <array>
#include <cstddef>

#include "pyrowave/constants.hpp"
#include "pyrowave/syntax/layout.hpp"

namespace kiln::pyrowave {

// The finest quant_code that other decoders read as the format says.
inline constexpr uint32_t kMaxPortableQuantCode = 184;

// The square root of what a band's squared errors are multiplied by.
double ErrorWeightRoot(const Band& band, kiln_chroma chroma);

class Ladder {
 public:
  using Scales = std::array<std::array<float, kMaxBands>, kRungCount>;

  // For sources of `depth` bits.
  Ladder(const Layout& layout, int depth);

  [[nodiscard]] int depth() const { return depth_; }
  // Rung 0 sends nothing, and rungs after this one are no finer.
  [[nodiscard]] int last_rung() const { return last_rung_; }
  // The scale of 32x32 blocks, by rung and band.
  [[nodiscard]] const Scales& scales() const { return scales_; }

 private:
  int depth_;
  int last_rung_ = 1;
  Scales scales_{};
};

// Where to start looking. It decides how long the search takes, not what it finds.
int LikelyRung(const Layout& layout, size_t budget);

}  // namespace kiln::pyrowave
