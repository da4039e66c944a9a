// Errors and notes. Standard output is kept for results, since it may be a pipe of video.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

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

// What to do about an errno, or nothing.
inline std::string_view AdviceFor(int error) {
  if (error == ENOENT) return "check its name and its folder";
  if (error == EACCES || error == EROFS) return "check its permissions and its folder's";
  if (error == ENOSPC || error == EDQUOT || error == EFBIG)
    return "make room, or write to another disk";
  return error == EISDIR ? "name a file in it, or numbered images such as shot/%04d.png" : "";
}

inline FileError CannotError(std::string_view path, std::string_view action, std::string_view cause,
                             std::string_view advice) {
  return {path, "cannot {}: {}{}{}", action, cause, advice.empty() ? "" : "; ", advice};
}

// For errno. `action` is a verb.
inline FileError SystemError(std::string_view path, std::string_view action) {
  const int error = errno;
  return CannotError(path, fmt::format("{} it", action), std::generic_category().message(error),
                     AdviceFor(error));
}

// What wipes a progress bar off the terminal. Empty if standard error is no terminal.
inline std::string_view WipeLine() {
  static const bool kIsTerminal = isatty(STDERR_FILENO) != 0;
  return kIsTerminal ? "\r\033[K" : "";
}

template <class... Args>
void Note(fmt::format_string<Args...> message, Args&&... args) {
  fmt::print(stderr, "{}framekiln: {}\n", WipeLine(),
             fmt::format(message, std::forward<Args>(args)...));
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

// A file's own text must not steer the terminal.
inline std::string Printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

inline std::string Count(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace kiln::cli
