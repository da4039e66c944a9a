#pragma once

#include "ffmpeg/pixel_formats.hpp"
#include "output/picture_output.hpp"

namespace kiln::cli {

bool IsImageFormat(const std::string& format);
// The pixel format in which such images take pictures of these traits.
kiln_pixel_format NearestInImage(const std::string& format, const FormatTraits& traits);

// One image, or numbered ones if the path has a pattern such as %06d. Takes RGB pictures.
std::unique_ptr<PictureOutput> OpenImageOutput(const OutputOptions& options, const Clip& clip);

}  // namespace kiln::cli
