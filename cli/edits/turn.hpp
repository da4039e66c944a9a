// Rotation by quarter turns, with or without a mirror.
#pragma once

#include <memory>

#include "input/picture_source.hpp"
#include "support/size_limits.hpp"

namespace kiln::cli {

// Each of the eight turns is done by reversing some of a picture's axes, and then swapping them or
// not. By default it changes nothing.
struct Turn {
  // The one that shows pictures as their labels ask. No turn stands for other angles.
  static Turn Showing(const Presentation& labels);

  [[nodiscard]] bool changes_picture() const { return reverses_x || reverses_y || swaps_axes; }
  // Each of these two is its own inverse.
  [[nodiscard]] PictureSize Of(PictureSize size) const;
  [[nodiscard]] AVRational Of(AVRational aspect) const;
  // Where a part of the turned picture lies in the picture before the turn, which has this size.
  [[nodiscard]] kiln_rectangle Undone(kiln_rectangle part, PictureSize size) const;

  bool reverses_x = false;
  bool reverses_y = false;
  bool swaps_axes = false;
};

// Turns a source's pictures as its labels ask, and takes those labels away.
std::unique_ptr<PictureSource> TurnUpright(PictureSource& source, const Context& context);

}  // namespace kiln::cli
