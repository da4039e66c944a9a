// ProRes as the API sees it.
#pragma once

#include "picture/codec.hpp"

namespace kiln::prores {

extern const Codec kCodec;

}  // namespace kiln::prores
