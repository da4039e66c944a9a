#pragma once

#include <memory>

#include "base/cpu.hpp"
#include "pyrowave/backend.hpp"

namespace kiln::pyrowave {

std::unique_ptr<DecoderBackend> MakeCpuDecoder(const Layout& layout, Cpu& cpu);

}  // namespace kiln::pyrowave
