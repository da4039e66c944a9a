#pragma once

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

#include "framekiln/framekiln.h"

namespace kiln {

// How every failure travels to the API, which turns it into a status and a message.
class Failure : public std::runtime_error {
 public:
  Failure(kiln_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  [[nodiscard]] kiln_status status() const { return status_; }

 private:
  kiln_status status_;
};

inline std::string_view TextOf(std::string_view text) { return text; }
inline std::string TextOf(std::integral auto number) { return std::to_string(number); }

template <class... Parts>
std::string Text(const Parts&... parts) {
  std::string text;
  ((text += TextOf(parts)), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void Fail(kiln_status status, const Parts&... parts) {
  throw Failure(status, Text(parts...));
}

template <class... Parts>
void RequireArgument(bool condition, const Parts&... parts) {
  if (!condition) Fail(KILN_ERROR_INVALID_ARGUMENT, parts...);
}

}  // namespace kiln
