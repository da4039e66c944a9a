#pragma once

#include <memory>

#include "gpu/planner.hpp"

namespace kiln::pyrowave {

std::unique_ptr<gpu::DecodePlanner> MakePlanner(const kiln_stream_info& stream);

}  // namespace kiln::pyrowave
