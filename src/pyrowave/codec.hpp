// PyroWave as the API sees it.
#pragma once

#include <array>

#include "codec/codec.hpp"

namespace kiln::pyrowave {

extern const Codec kCodec;

size_t UsualBudget(const kiln_stream_info& stream);

std::array<double, kColorComponents> WeightedError(const kiln_stream_info& stream,
                                                   const PictureView& source, Bytes frame,
                                                   const Simd& simd);

}  // namespace kiln::pyrowave
