#pragma once

#include <memory>

#include "codec/codec.hpp"
#include "prores/settings.hpp"

namespace kiln::prores {

std::unique_ptr<FrameEncoder> MakeCpuEncoder(const Settings& settings, kiln_effort effort,
                                             Cpu& cpu);

}  // namespace kiln::prores
