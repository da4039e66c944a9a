// Unpacks and writes a picture of any format a row at a time, converting on the way.
#pragma once

#include <array>

#include "picture/picture_view.hpp"
#include "picture/row_converter.hpp"
#include "picture/row_packing.hpp"

namespace kiln {

// Sets of components that can be read or written apart. Working on one at a time needs less cache.
struct ComponentGroups {
  static ComponentGroups Of(const PixelFormat& format, const Conversion& conversion,
                            int component_count);

  int count = 0;
  std::array<Range, kMaxComponents> groups{};
};

// The part of a picture that one call moves. It starts at an even row.
struct Region {
  Range rows;
  Range components;
};

// One of `parts` nearly equal runs of a picture's rows, each of which can be a Region's.
constexpr Range ShareOfRows(int height, int part, int parts) {
  const Range pairs = Share(Subsampled(height, 1), part, parts);
  return Range{2 * pairs.begin, 2 * pairs.end}.Within(height);
}

// A picture's own rows, mapped by `levels`.
class UnpackedRows final : public RowSource {
 public:
  UnpackedRows(const Simd& simd, int max_width);

  void Open(const PictureView& picture, const std::array<Affine, kMaxComponents>& levels);
  float* Row(int component, int y) override;

 private:
  UnpackRow unpack_;
  RowBuffer rows_;  // An even and an odd row of each component.
  const PictureView* picture_ = nullptr;
  std::array<Affine, kMaxComponents> levels_{};
  std::array<std::array<int, 2>, kMaxComponents> held_rows_{};  // By plane.
};

class PictureWriter {
 public:
  PictureWriter(const Simd& simd, int max_width);

  // For pictures that are wider than any so far.
  void Reserve(int max_width);
  void Write(RowSource& source, const Conversion& conversion, Region region,
             const PictureView& picture, int reserved_codes = 0);

 private:
  PackRow pack_;
  RowConverter converter_;
  RowBuffer opaque_;
  int max_width_ = 0;
};

}  // namespace kiln
