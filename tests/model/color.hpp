// Colour conversion as ITU-T H.273 writes it, on planes of unrounded codes.
#pragma once

#include "framekiln/framekiln.h"
#include "model/plane.hpp"

namespace kiln::model {

struct Coding {
  bool is_rgb = false;
  kiln_chroma chroma = KILN_CHROMA_444;
  int depth = 8;
  kiln_color color{};
};

// Chroma is enlarged bilinearly, and reduced by averaging the pixels around each site.
Planes Convert(const Planes& codes, const Coding& from, const Coding& to);

}  // namespace kiln::model
