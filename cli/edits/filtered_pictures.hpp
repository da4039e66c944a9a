#pragma once

#include <memory>

#include "input/input_options.hpp"
#include "input/picture_source.hpp"

namespace kiln::cli {

// Passes a source's pictures through the options' filter, and then brings them to their constant
// rate. It reads until the first comes out, since only that can tell what the clip has become.
// `field_order` overrides that of the pictures that go in.
std::unique_ptr<PictureSource> Filter(PictureSource& source, const Context& context,
                                      const InputOptions& options,
                                      std::optional<kiln_field_order> field_order);

}  // namespace kiln::cli
