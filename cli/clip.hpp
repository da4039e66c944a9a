#pragma once

#include <cstdint>
#include <string>

#include "framekiln/framekiln.h"

namespace kiln::cli {

// What an input says of itself.
struct Clip {
  std::string name;
  std::string container;
  std::string codec;
  // The format, size, colour and field order of its first picture.
  kiln_picture shape{};
  // 0/0 for unrelated images.
  uint32_t rate_numerator = 0;
  uint32_t rate_denominator = 0;
  // A pixel's width over its height. 0/0 if unknown.
  uint32_t aspect_numerator = 0;
  uint32_t aspect_denominator = 0;
  bool has_sound = false;
  bool is_rotated = false;

  [[nodiscard]] double frame_rate() const {
    return rate_numerator != 0 ? static_cast<double>(rate_numerator) / rate_denominator : 0;
  }
};

}  // namespace kiln::cli
