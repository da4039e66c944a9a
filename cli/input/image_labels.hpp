// What PNG and TIFF files say of their pictures, and FFmpeg passes over in some or all versions.
#pragma once

#include "ffmpeg/av.hpp"
#include "input/clip.hpp"

namespace kiln::cli {

struct ImageLabels {
  ImageLabels() = default;
  // Empty for any other codec.
  ImageLabels(AVCodecID codec, const AVPacket& file);

  // Gives a clip those that hold for all of it.
  void AddTo(Presentation& presentation) const;

  kiln_color color{};
  double gamma = 0;
  int orientation = 1;  // As TIFF and Exif number them.
  bool is_premultiplied = false;
  bool has_more_pages = false;
};

}  // namespace kiln::cli
