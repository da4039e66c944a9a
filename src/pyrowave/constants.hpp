#pragma once

namespace kiln::pyrowave {

#define KILN_CONSTANT inline constexpr
#include "pyrowave/constants.inc"
#undef KILN_CONSTANT

}  // namespace kiln::pyrowave
