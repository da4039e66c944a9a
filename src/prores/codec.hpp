// ProRes as the API sees it.
#pragma once

#include "codec/codec.hpp"

namespace kiln::prores {

extern const Codec kCodec;

}  // namespace kiln::prores
