// The manual page and the shells' completions, made from the command line itself.
#pragma once

#include <string>

#include <CLI/CLI.hpp>

namespace kiln::cli {

// `kind` is man, bash, zsh or fish.
std::string HelpFile(const CLI::App& app, const std::string& kind);

}  // namespace kiln::cli
