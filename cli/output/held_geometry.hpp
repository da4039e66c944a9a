// Which labels of a picture's geometry each kind of output has a place for.
#pragma once

#include <string>

#include "output/coded_writer.hpp"

namespace kiln::cli {

struct HeldGeometry {
  // `format` is as --format names it.
  explicit HeldGeometry(const std::string& format)
      : rotation(format == "mov" || (format == "mkv" && kMatroskaHoldsRotation)),
        clean_aperture(format == "mov"),
        aspect(IsMovieFormat(format) || format == "y4m"),
        is_for_viewing(format != "y4m" && format != "raw" && format != "yuv" && format != "null") {}

  // The first version that writes a rotation into Matroska.
  static constexpr bool kMatroskaHoldsRotation =
      LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 16, 100);

  bool rotation;
  bool clean_aperture;
  bool aspect;
  // The others pass the coded picture on to another program, so no label is applied to it.
  bool is_for_viewing;
};

}  // namespace kiln::cli
