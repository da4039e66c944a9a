// The options that say what size and what timing pictures have, on the way in and on the way out.
#pragma once

#include <CLI/CLI.hpp>

#include "input/input_options.hpp"

namespace kiln::cli {

// --size, --crop and --filter.
void AddEdits(CLI::App& app, EditOptions& edits);
// --input-size and --input-pixel-format.
void AddRawLayout(CLI::App& app, std::optional<RawLayout>& raw);
// An option for a frame rate.
void AddRate(CLI::App& app, const char* name, AVRational& rate, const char* help);

}  // namespace kiln::cli
