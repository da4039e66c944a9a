// For the parts of the API that are made of its other parts.
#pragma once

#include <memory>

#include "base/error.hpp"

namespace kiln {

// Turns the failure of an inner call into one of the outer call.
inline void PassOn(kiln_status status) {
  if (status != KILN_OK) Fail(status, kiln_last_error());
}

template <auto kDestroy>
struct Destroyer {
  void operator()(auto* handle) const { kDestroy(handle); }
};

template <class Handle, auto kDestroy>
using Owner = std::unique_ptr<Handle, Destroyer<kDestroy>>;

}  // namespace kiln
