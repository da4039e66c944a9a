#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>

namespace kiln::cli {

inline constexpr std::string_view kPipe = "-";

inline std::string InLowerCase(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
  return text;
}

// Whether it is a pipe or a device, whose bytes come only once.
inline bool IsLive(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path == kPipe ? "/dev/stdin" : path, ignored);
}

// In lower case, without its dot.
inline std::string ExtensionOf(const std::string& path) {
  return InLowerCase(std::filesystem::path(path).extension()).erase(0, 1);
}

}  // namespace kiln::cli
