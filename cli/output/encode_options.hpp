#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "framekiln/framekiln.h"

namespace kiln::cli {

struct EncodeOptions {
  uint64_t bytes_per_frame = 0;
  double bits_per_second = 0;
  std::optional<kiln_chroma> chroma;
  kiln_profile profile = KILN_PROFILE_UNKNOWN;
  std::optional<uint32_t> alpha_depth;
  std::optional<kiln_field_order> field_order;
  kiln_encoder_options encoder{};
  // None, 64 for all components, or 64 for luma and 64 for chroma.
  std::vector<uint8_t> weights;

  [[nodiscard]] bool AsksForProres() const {
    return profile != KILN_PROFILE_UNKNOWN || alpha_depth || field_order ||
           encoder.slice_width != 0 || encoder.flat_weights != 0 || !weights.empty();
  }
};

}  // namespace kiln::cli
