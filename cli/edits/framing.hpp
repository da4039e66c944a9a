// The arithmetic of --crop and --size. Both speak of the picture that the output would have without
// them: for an output that has no label for them, that is the clean aperture, turned upright.
#pragma once

#include "edits/edit_options.hpp"
#include "edits/turn.hpp"
#include "input/video_input.hpp"

namespace kiln::cli {

// How an output differs from the coded picture, and what it and the input allow.
struct FramingRules {
  bool applies_aperture = false;
  Turn turn;
  // Whether it shows pixels as squares, whatever their aspect.
  bool has_square_pixels = false;
  // Whether it stores interlaced pictures as two fields.
  bool stores_fields = false;
  // Whether the input's decoder can give a half or a quarter of the size without scaling.
  bool may_reduce = false;
};

struct Framing {
  // In the coded picture, before any turn.
  Scaling scaling;
  // Of the pictures that come of it.
  Clip clip;
};

// Nothing if the pictures stay as they are. Throws for a crop or a size that does not suit the
// clip.
std::optional<Framing> Frame(const Clip& clip, const EditOptions& options,
                             const FramingRules& rules);

}  // namespace kiln::cli
