#pragma once

#include <memory>

#include "base/cpu.hpp"
#include "codec/codec.hpp"
#include "pyrowave/backend.hpp"

namespace kiln::pyrowave {

std::unique_ptr<DecoderBackend> MakeGpuDecoder(const Layout& layout, Cpu& cpu,
                                               vulkan::Device& device);

}  // namespace kiln::pyrowave
