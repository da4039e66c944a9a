// The library's pixel formats and colours in FFmpeg's terms, whose names the tool uses.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "av.hpp"
#include "framekiln/framekiln.h"

namespace kiln::cli {

// Those that both the library and FFmpeg have.
const std::vector<kiln_pixel_format>& SharedFormats();

std::string NameOf(kiln_pixel_format format);
std::optional<kiln_pixel_format> FormatNamed(const std::string& name);
AVPixelFormat ToAv(kiln_pixel_format format);
std::optional<kiln_pixel_format> FromAv(AVPixelFormat format);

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

// Takes the codes and the range of `preferred`, where it has them.
kiln_color Overridden(kiln_color color, const kiln_color& preferred);
// Whether both colours state a matrix, or both a range, and they differ.
bool ChangesSamples(const kiln_color& from, const kiln_color& to);

kiln_color ColorOf(const AVFrame& frame);
// Only the H.273 codes.
kiln_color ColorOf(const AVCodecParameters& track);
void SetColor(const kiln_color& color, AVCodecParameters& parameters);

// By the frame, or else by its container.
kiln_field_order FieldOrderOf(const AVFrame& frame, AVFieldOrder container);
kiln_field_order FromAv(AVFieldOrder container);
AVFieldOrder ToAv(kiln_field_order order);

// A view of a frame whose format is shared, and the other way round.
kiln_picture PictureOf(const AVFrame& frame);
AvOwner<AVFrame> FrameOf(const kiln_picture& picture);

}  // namespace kiln::cli
