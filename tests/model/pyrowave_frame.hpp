// PyroWave's frames, read and written a bit at a time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/wavelet.hpp"

namespace kiln::model {

struct Block8 {
  int base_planes = 0;
  int scale_code = 0;
  std::array<int, 8> extra_planes{};
  std::array<int, 64> values{};  // By subblock, and then by value.
};

struct Block32 {
  int index = 0;
  int quant_code = 0;
  std::array<std::optional<Block8>, 16> parts{};
};

struct WaveletFrame {
  Shape shape;
  int sequence = 0;
  int color_bits = 0;  // Primaries, transfer, matrix, range and siting, from the lowest.
  std::vector<Block32> blocks;

  // Throws on anything but a header and then its blocks in order, each of exactly its size.
  // With `as_ours`, it also throws on what our encoders promise never to write.
  static WaveletFrame Parse(std::span<const uint8_t> bytes, bool as_ours = true);
  [[nodiscard]] std::vector<uint8_t> Write() const;
  [[nodiscard]] std::vector<uint8_t> WriteBlock(const Block32& block) const;

  [[nodiscard]] std::vector<WaveletBand> Dequantise() const;
  [[nodiscard]] Planes Decode(int depth) const { return Synthesise(shape, Dequantise(), depth); }
};

// Of the levels from `finest_level` up.
int BlockCount(Shape shape, int finest_level = 0);

}  // namespace kiln::model
