// What a file may claim, checked before memory is set aside for it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "messages.hpp"

namespace kiln::cli {

struct PictureSize {
  uint32_t width = 0;
  uint32_t height = 0;
};

template <class Pictures>
PictureSize SizeOf(const Pictures& pictures) {
  return {static_cast<uint32_t>(pictures.width), static_cast<uint32_t>(pictures.height)};
}

inline void CheckPictureSize(std::string_view path, PictureSize size, uint64_t max_pixels) {
  if (uint64_t{size.width} * size.height > max_pixels) {
    throw FileError(path, "a {}x{} picture is over the limit of {} pixels; see --max-pixels",
                    size.width, size.height, max_pixels);
  }
}

inline void CheckFrameSize(std::string_view path, int64_t index, uint64_t bytes, PictureSize size) {
  // Several times what any encoder can fill.
  const uint64_t limit =
      std::min<uint64_t>(uint64_t{32} * (size.width + 256) * (size.height + 256), INT32_MAX);
  if (bytes > limit) {
    throw FileError(path, "frame {} claims {} bytes, over the limit of {} for its size", index,
                    bytes, limit);
  }
}

}  // namespace kiln::cli
