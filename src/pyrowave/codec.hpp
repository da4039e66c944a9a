// PyroWave as the API sees it.
#pragma once

#include <array>

#include "picture/codec.hpp"

namespace kiln::pyrowave {

extern const Codec kCodec;

std::array<double, kColorComponents> WeightedError(const kiln_stream_info& stream,
                                                   const PictureView& source, Bytes frame,
                                                   const Simd& simd);

}  // namespace kiln::pyrowave
