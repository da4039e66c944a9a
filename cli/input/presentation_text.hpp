// A clip's labels, as messages and reports give them.
#pragma once

#include <algorithm>

#include "framekiln/movie.h"

namespace kiln::cli {

inline const char* NameOf(kiln_alpha_mode mode) {
  constexpr const char* kNames[] = {"straight", "premultiplied", "premultiplied with white"};
  return kNames[mode];
}

// For a length of the clean aperture.
inline double PixelsOf(const kiln_fraction& length) {
  return 1.0 * length.numerator / std::max(length.denominator, 1U);
}

}  // namespace kiln::cli
