// Two cameras, or two days, may give clips of one name. So that a batch does not take the output of
// one for that of the other, it marks each output with a fingerprint of its input. The mark is an
// extended attribute, which leaves the file's bytes alone. A disk that has none goes without.
#pragma once

#include <string>

namespace kiln::cli {

void MarkSource(const std::string& output, const std::string& input);

// False if the output has no mark.
bool HasOtherSource(const std::string& output, const std::string& input);

}  // namespace kiln::cli
