#pragma once

#include <memory>

#include "prores/backend.hpp"

namespace kiln::prores {

std::unique_ptr<DecoderBackend> MakeGpuDecoder(Cpu& cpu, vulkan::Device& device);

}  // namespace kiln::prores
