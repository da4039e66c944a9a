// AVIF and HEIC images, which may be made of tiles, and keep alpha as a second picture.
#pragma once

#include <optional>
#include <string>

#include "input/input_file.hpp"

namespace kiln::cli {

bool IsHeif(InputFile& file);

struct HeifAlpha {
  // A copy of the file that has the alpha for its main picture, since FFmpeg before 7.1 shows no
  // other.
  std::string file;
  bool is_premultiplied;
};

// Refuses an image of tiles.
std::optional<HeifAlpha> InspectHeif(InputFile& file);

}  // namespace kiln::cli
