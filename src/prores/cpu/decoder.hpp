#pragma once

#include <memory>

#include "prores/backend.hpp"

namespace kiln::prores {

std::unique_ptr<DecoderBackend> MakeCpuDecoder(const kiln_stream_info& stream, Cpu& cpu);

}  // namespace kiln::prores
