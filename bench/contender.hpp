#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "framekiln/framekiln.h"

namespace kiln::bench {

// One implementation of a codec, working between pictures and frames in memory.
class Contender {
 public:
  virtual ~Contender() = default;

  // The buffer is as large as the budget.
  virtual size_t Encode(const kiln_picture& picture, std::span<uint8_t> buffer) = 0;
  virtual void Decode(std::span<const uint8_t> frame, kiln_picture& picture) = 0;

  // The stages of the last call, if it tells them.
  [[nodiscard]] virtual kiln_timings Timings() const { return {}; }
  // Its own account of the calls since the last report.
  virtual std::vector<std::string> Report() { return {}; }
};

// Themaister's PyroWave, from its shared library.
std::unique_ptr<Contender> LoadUpstream(const std::string& library, const kiln_stream_info& stream);

}  // namespace kiln::bench
