// Y4M's header is one line of tags. It has none for colour, so we add one that other programs
// ignore.
#pragma once

#include <string>
#include <string_view>

#include "framekiln/framekiln.h"

namespace kiln::cli {

// With the space before it. Empty if the colour has no code to keep.
std::string Y4mColorTag(const kiln_color& color);
kiln_color ReadY4mColor(std::string_view start);

// libavformat takes a rate that it cannot read for 25.
void CheckY4mRate(std::string_view start, const std::string& name);

}  // namespace kiln::cli
