// The library's pictures, with their colour and field order, in FFmpeg's terms.
#pragma once

#include "ffmpeg/pixel_formats.hpp"

namespace kiln::cli {

// For an H.273 code, of which 2 means unspecified.
constexpr bool IsStated(uint32_t code) { return code != 0 && code != 2; }

// The first takes the codes and the range of `preferred`, where it has them. The second clears
// them.
kiln_color Overridden(kiln_color color, const kiln_color& preferred);
kiln_color Without(kiln_color color, const kiln_color& preferred);
// Whether both colours state a matrix, or both a range, and they differ.
bool ChangesSamples(const kiln_color& from, const kiln_color& to);

kiln_color ColorOf(const AVFrame& frame);
// Only the H.273 codes and the range.
kiln_color ColorOf(const AVCodecParameters& track);
void SetColor(const kiln_color& color, AVCodecParameters& parameters);
// The frame has its format already.
void SetColor(const kiln_color& color, AVFrame& frame);

const char* PrimariesName(const kiln_color& color);
const char* TransferName(const kiln_color& color);
const char* MatrixName(const kiln_color& color);
const char* NameOf(kiln_field_order order);

bool IsGrey(const AVFrame& frame);

// By the frame, or else by its container.
kiln_field_order FieldOrderOf(const AVFrame& frame, AVFieldOrder container);
kiln_field_order FromAv(AVFieldOrder container);
AVFieldOrder ToAv(kiln_field_order order);
void SetFieldOrder(kiln_field_order order, AVFrame& frame);

// A view of a frame whose format is shared, and the other way round.
kiln_picture PictureOf(const AVFrame& frame);
AvOwner<AVFrame> FrameOf(const kiln_picture& picture);

}  // namespace kiln::cli
