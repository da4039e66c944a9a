// ProRes's frames as plain data, which tests may bend before writing them.
#pragma once

#include <array>
#include <optional>

#include "model/plane.hpp"
#include "model/prores_bits.hpp"

namespace kiln::model {

struct ProresSlice {
  int column;  // In macroblocks, as are row and width.
  int row;
  int width;
  int quant_index = 1;
  std::array<Bits, 4> strings{};
};

struct ProresPicture {
  int height;
  int slice_width;
  std::vector<ProresSlice> slices;

  // With its slices in place, and their strings empty.
  static ProresPicture Cut(int width, int height, int slice_width);
  [[nodiscard]] int LinesOf(const ProresSlice& slice) const {
    return std::min(16, height - 16 * slice.row);
  }
};

struct ProresFrame {
  using Weights = std::array<int, 64>;

  int width = 16;
  int height = 16;
  bool is_444 = false;
  int interlace_mode = 0;
  int alpha_depth = 0;
  int version = 1;
  int aspect_and_rate = 0;
  std::array<int, 3> color{1, 1, 1};
  std::array<std::optional<Weights>, 2> weights{};
  std::vector<ProresPicture> pictures{};
  // Bytes added to each kind of header, and to the frame.
  int header_extension = 0;
  int stuffing = 0;

  // Throws on anything but the plainest form: exact sizes, no extensions, no reserved bits.
  static ProresFrame Parse(std::span<const uint8_t> bytes);
  [[nodiscard]] std::vector<uint8_t> Write() const;

  void CutPictures(int slice_width);
  [[nodiscard]] int BlocksOf(const ProresSlice& slice, int component) const {
    return slice.width * (component == 0 || is_444 ? 4 : 2);
  }

  // Neither rounded nor clamped.
  [[nodiscard]] Planes Decode(int depth) const;
  [[nodiscard]] Plane DecodeAlpha() const;
};

}  // namespace kiln::model
