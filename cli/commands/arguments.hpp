#pragma once

#include "support/messages.hpp"

namespace kiln::cli {

// Reads the command line, and runs the command that it names.
ExitStatus RunCommand(int argc, char** argv);

}  // namespace kiln::cli
