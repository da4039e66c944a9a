#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace kiln::cli {

using Json = nlohmann::ordered_json;

// A file's name need not be UTF-8, which JSON must be. An indent of -1 gives one line.
inline std::string TextOf(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace kiln::cli
