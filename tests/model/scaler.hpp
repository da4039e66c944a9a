// Cropping and scaling by the definition of the Lanczos filter, on planes of unrounded codes.
#pragma once

#include <optional>

#include "model/color.hpp"

namespace kiln::model {

struct ScaleJob {
  kiln_rectangle crop;
  int width;
  int height;
  int field_count = 1;
  // The source's samples are means of this many each way, and the crop counts the pixels before
  // that.
  int reduction = 1;
};

struct Scaled {
  Planes codes;
  Plane alpha;  // From 0 to 1, if there was any.
};

// `alpha` runs from 0 to 1, and is given if the result keeps it.
Scaled Scale(const Planes& codes, const std::optional<Plane>& alpha, const Coding& from,
             const Coding& to, const ScaleJob& job);

}  // namespace kiln::model
