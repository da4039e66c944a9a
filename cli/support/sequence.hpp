// Numbered images, named by a pattern such as shot/%04d.png or shot.####.exr.
#pragma once

#include <string>

namespace kiln::cli {

bool IsNumberedPattern(const std::string& path);
// For an input: whether it is a pattern, and no file has that very name.
bool NamesNumberedImages(const std::string& path);

// The rest take only such patterns.
std::string TextBeforeNumber(const std::string& pattern);
std::string NumberedPath(const std::string& pattern, int number);
// The same pattern as libavformat writes it.
std::string PercentPattern(const std::string& pattern);

struct SequenceNumbers {
  int first;
  int count;
};

// Fails if there are none, or if one between the first and the last is missing or empty.
SequenceNumbers FindSequence(const std::string& pattern);

}  // namespace kiln::cli
