// The library's pixel formats in FFmpeg's terms, whose names the tool uses.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "ffmpeg/av.hpp"
#include "framekiln/framekiln.h"

namespace kiln::cli {

// Those that both the library and FFmpeg have.
const std::map<kiln_pixel_format, AVPixelFormat>& AvFormats();

std::string NameOf(kiln_pixel_format format);
std::optional<kiln_pixel_format> FormatNamed(const std::string& name);
AVPixelFormat ToAv(kiln_pixel_format format);
std::optional<kiln_pixel_format> FromAv(AVPixelFormat format);
// FFmpeg has full-range twins of some formats.
AVPixelFormat WithoutRange(AVPixelFormat format);

kiln_pixel_format PlanarFormat(kiln_chroma chroma, uint32_t depth, bool alpha = false);
kiln_pixel_format RgbFormat(uint32_t depth, bool alpha);

// What a format holds.
struct FormatTraits {
  explicit FormatTraits(AVPixelFormat format);
  explicit FormatTraits(kiln_pixel_format format);

  kiln_chroma chroma;
  uint32_t depth;
  bool is_rgb;
  bool has_alpha;
};

const char* NameOf(kiln_chroma chroma);

}  // namespace kiln::cli
