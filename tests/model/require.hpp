#pragma once

#include <stdexcept>

namespace kiln::model {

inline void Require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

}  // namespace kiln::model
