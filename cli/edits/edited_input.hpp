// An input's pictures as an output is to have them: cropped, scaled, turned upright, filtered and
// brought to a constant rate, in that order. A step that would change nothing is left out.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "input/video_input.hpp"

namespace kiln::cli {

class EditedInput {
 public:
  // The input's options say what to do. `format` is the output's, as --format names it, and
  // `field_order` overrides the input's.
  EditedInput(VideoInput& input, const std::string& format,
              std::optional<kiln_field_order> field_order = std::nullopt);

  [[nodiscard]] PictureSource& pictures() const { return steps_.empty() ? input_ : *steps_.back(); }
  // The names of the input's labels that have been applied to the pictures instead of being kept.
  [[nodiscard]] const std::vector<std::string>& applied_labels() const { return applied_labels_; }

 private:
  PictureSource& input_;
  std::vector<std::unique_ptr<PictureSource>> steps_;
  std::vector<std::string> applied_labels_;
};

}  // namespace kiln::cli
