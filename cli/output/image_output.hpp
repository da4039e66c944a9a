#pragma once

#include "output/picture_output.hpp"

namespace kiln::cli {

bool IsImageFormat(const std::string& format);

// One image, or numbered ones if the path has a pattern such as %06d. Takes RGB pictures.
std::unique_ptr<PictureOutput> OpenImageOutput(const OutputOptions& options, const Clip& clip);

}  // namespace kiln::cli
