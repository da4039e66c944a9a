#pragma once

#include <cstdint>
#include <string_view>

namespace kiln::cli {

// A number of `width` bytes at an offset in a file's header. 0 if that lies past the end.
inline uint64_t BigEndianAt(std::string_view bytes, uint64_t offset, size_t width) {
  if (offset > bytes.size() || width > bytes.size() - offset) return 0;
  uint64_t value = 0;
  for (const char byte : bytes.substr(offset, width))
    value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

inline uint64_t LittleEndianAt(std::string_view bytes, uint64_t offset, size_t width) {
  return __builtin_bswap64(BigEndianAt(bytes, offset, width)) >> (64 - 8 * width);
}

}  // namespace kiln::cli
