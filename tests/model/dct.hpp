// The orthonormal 8x8 transform, by its definition.
#pragma once

#include <array>

namespace kiln::model {

using DctBlock = std::array<double, 64>;

DctBlock ForwardDct(const DctBlock& samples);
DctBlock InverseDct(const DctBlock& coefficients);

// The position of frequency (u, v) in ProRes's scan.
int ScanPosition(int u, int v, bool is_interlaced);

}  // namespace kiln::model
