#include "model/dct.hpp"

#include <cmath>
#include <numbers>

namespace kiln::model {
namespace {

double Basis(int frequency, int position) {
  static const DctBlock kTable = [] {
    DctBlock table{};
    for (int i = 0; i < 64; ++i) {
      const int k = i / 8;
      table[i] =
          std::cos((2 * (i % 8) + 1) * k * std::numbers::pi / 16) / (k == 0 ? std::sqrt(8.0) : 2.0);
    }
    return table;
  }();
  return kTable[8 * frequency + position];
}

DctBlock TransformRowsAndTranspose(const DctBlock& block, bool is_inverse) {
  DctBlock result{};
  for (int i = 0; i < 64; ++i) {
    for (int k = 0; k < 8; ++k)
      result[i] += block[8 * (i % 8) + k] * (is_inverse ? Basis(k, i / 8) : Basis(i / 8, k));
  }
  return result;
}

}  // namespace

DctBlock ForwardDct(const DctBlock& samples) {
  return TransformRowsAndTranspose(TransformRowsAndTranspose(samples, false), false);
}

DctBlock InverseDct(const DctBlock& coefficients) {
  return TransformRowsAndTranspose(TransformRowsAndTranspose(coefficients, true), true);
}

int ScanPosition(int u, int v, bool is_interlaced) {
  // The frequency 8 v + u at each position of the progressive scan.
  constexpr int kOrder[64] = {0,  1,  8,  9,  2,  3,  10, 11, 16, 17, 24, 25, 18, 19, 26, 27,
                              4,  5,  12, 20, 13, 6,  7,  14, 21, 28, 29, 22, 15, 23, 30, 31,
                              32, 33, 40, 48, 41, 34, 35, 42, 49, 56, 57, 50, 43, 36, 37, 44,
                              51, 58, 59, 52, 45, 38, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};
  int position = 0;
  while (kOrder[position] != (is_interlaced ? 8 * u + v : 8 * v + u)) ++position;
  return position;
}

}  // namespace kiln::model
