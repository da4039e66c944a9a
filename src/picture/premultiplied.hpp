#pragma once

#include "base/cpu.hpp"
#include "picture/picture_view.hpp"

namespace kiln {

// Takes the background of this mode out of a picture's colours, in place.
void Straighten(const PictureView& picture, kiln_alpha_mode mode, Cpu& cpu);

}  // namespace kiln
