// What a file may claim, checked before memory is set aside for it.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/messages.hpp"

namespace kiln::cli {

struct PictureSize {
  uint32_t width = 0;
  uint32_t height = 0;

  bool operator==(const PictureSize&) const = default;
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

}  // namespace kiln::cli
