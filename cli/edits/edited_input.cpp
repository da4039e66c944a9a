#include "edits/edited_input.hpp"

#include "edits/filtered_pictures.hpp"
#include "edits/scaled_pictures.hpp"
#include "ffmpeg/labels.hpp"
#include "output/held_geometry.hpp"

namespace kiln::cli {

EditedInput::EditedInput(VideoInput& input, const std::string& format,
                         std::optional<kiln_field_order> field_order)
    : input_(input) {
  const EditOptions& edits = input.options().edits;
  Clip clip = input.clip();
  clip.shape.field_order = field_order.value_or(clip.shape.field_order);
  const HeldGeometry held(format);
  const Turn upright = held.is_for_viewing ? Turn::Showing(clip.presentation) : Turn();
  const FramingRules rules{.applies_aperture = held.is_for_viewing && !held.clean_aperture &&
                                               clip.Crops(clip.shape.width, clip.shape.height),
                           .turn = held.rotation ? Turn() : upright,
                           .has_square_pixels = held.is_for_viewing && !held.aspect,
                           .stores_fields = IsProresFormat(format),
                           .may_reduce = clip.codec == "prores" &&
                                         clip.shape.field_order == input.clip().shape.field_order};
  if (std::optional<Framing> framing = Frame(clip, edits, rules)) {
    CheckPictureSize(clip.name, framing->scaling.size, input.options().max_pixels);
    steps_.push_back(Scale(input, std::move(*framing), field_order));
    if (rules.applies_aperture) applied_labels_.emplace_back(kCleanAperture);
  }
  // A filter gets its pictures upright, as in FFmpeg, so that text which it draws is upright too.
  if (upright.changes_picture() && (!held.rotation || !edits.filter.empty())) {
    steps_.push_back(TurnUpright(pictures(), input.context()));
    applied_labels_.emplace_back("rotation");
  }
  if (edits.has_graph())
    steps_.push_back(Filter(pictures(), input.context(), input.options(), field_order));
}

}  // namespace kiln::cli
