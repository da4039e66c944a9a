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

// In lower case, without its dot.
inline std::string ExtensionOf(const std::string& path) {
  return InLowerCase(std::filesystem::path(path).extension()).erase(0, 1);
}

}  // namespace kiln::cli
