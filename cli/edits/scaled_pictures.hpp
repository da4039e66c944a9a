#pragma once

#include <memory>

#include "edits/framing.hpp"

namespace kiln::cli {

// Crops and scales an input's pictures without a pass of its own. The library's decoder does it
// where there is one, and otherwise whatever reads the picture next. `field_order` overrides the
// pictures' own.
std::unique_ptr<PictureSource> Scale(VideoInput& input, Framing framing,
                                     std::optional<kiln_field_order> field_order);

}  // namespace kiln::cli
