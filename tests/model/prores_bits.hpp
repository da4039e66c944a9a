// ProRes's strings, as text of 0s and 1s.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace kiln::model {

using Bits = std::string;

std::vector<uint8_t> BytesOf(const Bits& bits);
Bits BitsOf(std::span<const uint8_t> bytes);

// Levels are in the stream's order, 64 for each block.
Bits WriteLevels(const std::vector<int>& levels);
// Both readers throw on anything that Apple's encoder would not write.
std::vector<int> ReadLevels(const Bits& bits, int blocks);

Bits WriteAlpha(const std::vector<int>& values, int depth);
std::vector<int> ReadAlpha(const Bits& bits, int depth, size_t count);

}  // namespace kiln::model
