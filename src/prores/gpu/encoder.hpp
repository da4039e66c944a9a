#pragma once

#include <memory>

#include "codec/codec.hpp"
#include "prores/settings.hpp"

namespace kiln::prores {

std::unique_ptr<FrameEncoder> MakeGpuEncoder(const Settings& settings, Cpu& cpu,
                                             vulkan::Device& device);

}  // namespace kiln::prores
