// Checks callers' pictures against the sizes that they go to or come from.
#pragma once

#include <optional>

#include "picture/picture_view.hpp"

namespace kiln {

constexpr Size SizeOf(const kiln_stream_info& stream) {
  return {static_cast<int>(stream.width), static_cast<int>(stream.height)};
}

// That of a picture which is read, checked against its size. Nothing if it has none.
std::optional<kiln_rectangle> CropOf(const kiln_picture& picture);

// Nothing for a crop that would take all of the source to a target of the same size.
std::optional<kiln_rectangle> UnlessWhole(const std::optional<kiln_rectangle>& crop, Size source,
                                          Size target);

void CheckSameSize(Size picture, Size other, const char* others_name = "stream");

// Gives a view of the caller's picture the crop that takes it to the target.
PictureView AsSource(PictureView view, const kiln_picture& picture, Size target,
                     const char* targets_name = "stream");
// The same, for a picture in memory.
PictureView SourceOf(const kiln_picture* picture, Size target);

}  // namespace kiln
