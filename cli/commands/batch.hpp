// The encode command for many files, whose outputs go into one folder.
#pragma once

#include "commands/commands.hpp"

namespace kiln::cli {

// Whether the options name several inputs, or a folder on either side.
bool IsBatch(const Options& options);

ExitStatus EncodeBatch(const Options& asked);

}  // namespace kiln::cli
