#pragma once

#include <optional>

#include "framekiln/framekiln.hpp"

namespace kiln::cli {

// Opening a GPU is slow, so that waits until a codec can use one.
class Contexts {
 public:
  explicit Contexts(const kiln_context_options& options) : options_(options) {}

  const Context& cpu() {
    kiln_context_options options = options_;
    options.backend = KILN_BACKEND_CPU;
    return cpu_ ? *cpu_ : cpu_.emplace(options);
  }

  // Left to itself, the library codes ProRes in memory on the CPU.
  const Context& For(kiln_codec codec) {
    const bool may_use_gpu = options_.backend == KILN_BACKEND_AUTO && codec == KILN_CODEC_PYROWAVE;
    if (!may_use_gpu && options_.backend != KILN_BACKEND_VULKAN) return cpu();
    return as_asked_ ? *as_asked_ : as_asked_.emplace(options_);
  }

 private:
  kiln_context_options options_;
  std::optional<Context> cpu_;
  std::optional<Context> as_asked_;
};

}  // namespace kiln::cli
