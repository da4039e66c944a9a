// Errors and notes. Standard output is kept for results, since it may be a pipe of video.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "framekiln/framekiln.hpp"

namespace kiln::cli {

enum ExitStatus : uint8_t { kDone = 0, kFailed = 1, kWrongUsage = 2 };

class UsageError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

class FileError : public std::runtime_error {
 public:
  template <class... Args>
  FileError(std::string_view path, fmt::format_string<Args...> cause, Args&&... args)
      : std::runtime_error(
            fmt::format("{}: {}", path, fmt::format(cause, std::forward<Args>(args)...))) {}
};

template <class... Args>
void Note(fmt::format_string<Args...> message, Args&&... args) {
  fmt::print(stderr, "framekiln: {}\n", fmt::format(message, std::forward<Args>(args)...));
}

// Names the file in whatever the library throws during `work`.
template <class Work>
decltype(auto) About(std::string_view path, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw FileError(path, "{}", error.what());
  }
}

inline std::string Count(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace kiln::cli
