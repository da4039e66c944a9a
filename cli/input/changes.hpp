// An output has one size, one field order and so on for all its frames, but an input need not.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "framekiln/framekiln.hpp"
#include "input/clip.hpp"

namespace kiln::cli {

// What the first picture fixes for the rest of an output. It always fixes the size.
struct FixedByOutput {
  // The format that stands for what the output would keep of pictures of another.
  std::function<kiln_pixel_format(kiln_pixel_format)> samples;
  bool field_order = false;
  bool aspect = false;
  bool color = false;
};

// Says how a later picture differs from a clip's first, if no conversion of it is right and loses
// nothing. The text follows the word "changes".
std::optional<std::string> FindChange(const Clip& clip, const FixedByOutput& fixed,
                                      const kiln_picture& later, AVRational aspect,
                                      const Context& context);

}  // namespace kiln::cli
