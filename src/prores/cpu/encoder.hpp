#pragma once

#include <memory>

#include "codec/codec.hpp"

namespace kiln::prores {

std::unique_ptr<FrameEncoder> MakeCpuEncoder(const kiln_stream_info& stream,
                                             const kiln_encoder_options& options, Cpu& cpu);

}  // namespace kiln::prores
