#pragma once

#include <memory>

#include "base/cpu.hpp"
#include "pyrowave/backend.hpp"

namespace kiln::pyrowave {

std::unique_ptr<EncoderBackend> MakeCpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu);

}  // namespace kiln::pyrowave
