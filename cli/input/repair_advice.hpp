#pragma once

#include "support/messages.hpp"

namespace kiln::cli {

// Points to the repair command, if the error is that of a file that has lost its index or its end.
inline FileError WithRepairAdvice(const FileError& error) {
  if (std::string_view(error.what()).find("cut off") == std::string_view::npos) return error;
  // The message starts with the file's name already.
  return {fmt::format("{}; to save what is left", error.what()), "framekiln repair FILE -o NEW"};
}

}  // namespace kiln::cli
