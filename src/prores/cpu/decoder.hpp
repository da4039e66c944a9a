#pragma once

#include <memory>

#include "codec/codec.hpp"

namespace kiln::prores {

std::unique_ptr<FrameDecoder> MakeCpuDecoder(const kiln_stream_info& stream, Cpu& cpu);

}  // namespace kiln::prores
