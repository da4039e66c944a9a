#pragma once

#include <memory>

#include "base/cpu.hpp"
#include "codec/codec.hpp"
#include "pyrowave/backend.hpp"

namespace kiln::pyrowave {

std::unique_ptr<EncoderBackend> MakeGpuEncoder(const Layout& layout, kiln_effort effort, Cpu& cpu,
                                               vulkan::Device& device);

}  // namespace kiln::pyrowave
